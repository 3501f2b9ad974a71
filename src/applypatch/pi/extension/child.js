// The Python child, started when it is needed and again if it has died. See ../wire.py.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

// -E and -P keep PYTHONPATH and the current folder, and so the workspace, off the module path.
const ARGUMENTS = ["-E", "-P", "-m", "applypatch.pi"];

export class Child {
  #python;
  #running;
  #queue = Promise.resolve();

  constructor(python) {
    this.#python = python;
  }

  /**
   * Send a request once the earlier ones are answered. `on` has a handler for each thing that the
   * child may tell or ask. `signal` ends the child, which first rolls back a patch in progress.
   */
  request(method, parameters = {}, { on = {}, signal } = {}) {
    const answer = this.#queue.then(() => this.#converse({ method, ...parameters }, on, signal));
    this.#queue = answer.catch(() => {});
    return answer;
  }

  close() {
    this.#running?.child.stdin.end();
    this.#running = undefined;
  }

  async #converse(request, on, signal) {
    signal?.throwIfAborted();
    const { child, lines, ended } = (this.#running ??= this.#start());
    const send = (value) => child.stdin.write(`${JSON.stringify(value)}\n`);
    const stop = () => {
      this.#forget(child);
      child.kill();
    };
    signal?.addEventListener("abort", stop);
    try {
      send(request);
      for (let line; !(line = await lines.next()).done; ) {
        const message = JSON.parse(line.value);
        if ("result" in message) return message.result;
        if (message.error) throw new Error(message.error);
        if (message.tell) on[message.tell](message.value);
        else send((await on[message.ask](message.value)) === true);
      }
      throw new Error(await ended);
    } catch (error) {
      // Whatever went wrong, nobody may look at the files while this child could still write.
      stop();
      await ended;
      throw error;
    } finally {
      signal?.removeEventListener("abort", stop);
    }
  }

  #start() {
    const child = spawn(this.#python, ARGUMENTS, { windowsHide: true });
    let complaint = "";
    child.stderr.on("data", (data) => (complaint = (complaint + data).slice(-300)));
    child.stdin.on("error", () => {}); // a dead child is reported by `ended`
    const ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(error.message));
      child.on("close", (code, signal) => {
        const lastLine = complaint.trim().split("\n").at(-1);
        resolve(`its Python process ended (${signal ?? (lastLine || `status ${code}`)})`);
      });
    }).finally(() => this.#forget(child));
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return { child, lines, ended };
  }

  #forget(child) {
    if (this.#running?.child === child) this.#running = undefined;
  }
}
