// A client for `samewise worker`, with no dependencies. docs/drop-in.md lists the functions.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const PROTOCOL = 1;

export class Samewise {
  #worker;
  #waiting = []; // replies come in the order of the requests
  #gone = null;

  /** @param {string[]} command How to run samewise, such as ["python", "-m", "samewise"]. */
  constructor([program, ...args] = ["samewise"]) {
    this.#worker = spawn(program, [...args, "worker"], { stdio: ["pipe", "pipe", "inherit"] });
    this.#worker.on("error", (error) => this.#fail(error));
    this.#worker.on("close", (status) => this.#fail(new Error(`the worker exited with status ${status}`)));
    this.#worker.stdin.on("error", () => {}); // "close" reports a broken pipe
    createInterface({ input: this.#worker.stdout }).on("line", (line) => this.#settle(JSON.parse(line)));
  }

  /** Resolves to the result, or rejects with an error that has the protocol's `code`. */
  call(name, params = {}) {
    return new Promise((resolve, reject) => {
      if (this.#gone) throw this.#gone;
      this.#worker.stdin.write(JSON.stringify({ protocol: PROTOCOL, function: name, params }) + "\n");
      this.#waiting.push({ resolve, reject });
    });
  }

  /** The worker answers what it has been sent, and then exits. */
  close() {
    this.#worker.stdin.end();
  }

  #settle({ result, error }) {
    const { resolve, reject } = this.#waiting.shift();
    if (error) reject(Object.assign(new Error(error.message), { code: error.code }));
    else resolve(result);
  }

  #fail(error) {
    this.#gone ??= error;
    for (const { reject } of this.#waiting.splice(0)) reject(this.#gone);
  }
}
