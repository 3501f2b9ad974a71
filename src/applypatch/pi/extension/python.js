// Finding the Python that this package is installed in, from where the package lies.

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Child } from "./child.js";

const HERE = realpathSync(dirname(fileURLToPath(import.meta.url)));

/** The first Python that answers for this very installation, and its account of the tool. */
export async function findPython() {
  const failures = [];
  for (const python of new Set(candidates())) {
    const child = new Child(python);
    try {
      const tool = await child.request("describe");
      if (realpathSync(tool.package) === HERE) return { python, tool };
      failures.push(`${python} has another copy of applypatch`);
    } catch (error) {
      failures.push(`${python}: ${error.message}`);
    } finally {
      child.close();
    }
  }
  const advice = `set APPLYPATCH_PYTHON to the Python that ${HERE} belongs to`;
  throw new Error([advice, ...failures].join("; "));
}

function candidates() {
  if (process.env.APPLYPATCH_PYTHON) return [process.env.APPLYPATCH_PYTHON];
  // A relative entry in PATH would lead into the workspace.
  const onPath = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const prefix = prefixOf(join(HERE, "..", "..", ".."));
  return [
    join(prefix, "Scripts", "python.exe"),
    ...[join(prefix, "bin"), join(prefix, "Scripts")].map(launcherPython),
    join(prefix, "bin", "python"),
    ...onPath.map(launcherPython),
  ].filter((python) => python && existsSync(python));
}

/** The folder with `bin` or `Scripts` in it, given the one that holds the `applypatch` module. */
function prefixOf(site) {
  const above = dirname(site);
  if (basename(site) === "src") return join(above, ".venv"); // a checkout
  if (/^Python\d+/.test(basename(above))) return above; // a user install on Windows
  return basename(above) === "Lib" ? dirname(above) : join(above, "..", "..");
}

/** The installer wrote its Python into the command. For a user install, nothing else names it. */
function launcherPython(folder) {
  const launcher = ["apply_patch", "apply_patch.exe"].map((name) => join(folder, name));
  try {
    const text = readFileSync(launcher.find(existsSync), "utf8");
    // The first form is for a path that is long or has a space.
    const found =
      text.match(/^'''exec' (?:"(.+?)"|'(.+?)'|(\S+))/m) ??
      text.match(/#!(?:"(.+?)"|(\S*(?:python|pypy)\S*))/);
    return found?.slice(1).find(Boolean);
  } catch {
    return undefined;
  }
}
