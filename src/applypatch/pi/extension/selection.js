// What the user's choice of pi's tools says about ours.

export const EDITORS = ["edit", "write"];

/**
 * Whether the user chose this tool in place of `edit` and `write`: by listing it without them, or
 * by asking for no built-in tools at all. Otherwise their absence means "change no files".
 */
export function standsAlone(name, settings, argv = process.argv) {
  const at = argv.findLastIndex((word) => ["--tools", "-t"].includes(word));
  const listed = at < 0 ? [] : (argv[at + 1] ?? "").split(",").map((tool) => tool.trim());
  const isAlone = (tools) => tools.includes(name) && !EDITORS.some((tool) => tools.includes(tool));
  if (listed.some((tool) => /^[^+-]/.test(tool))) return isAlone(listed);
  if (argv.includes("--no-builtin-tools") || argv.includes("-nbt")) return true;
  const chosen = settings.defaultTools;
  return Array.isArray(chosen) && (chosen.length === 0 || isAlone(chosen));
}
