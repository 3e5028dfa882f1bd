/** Runs a program to its end, with no shell between. */

import { spawn } from "node:child_process";
import readline from "node:readline";

interface RunOptions {
  readonly cwd: string;
  readonly signal?: AbortSignal;
  readonly onLine?: (line: string) => void;
}

/** Resolves to the program's last line on stderr, or rejects with it: ours give their advice or reason there. */
export function runProgram(
  [program = "", ...args]: string[],
  { cwd, signal, onLine }: RunOptions,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, windowsHide: true });
    // Closing its input lets bootstrap.py clean up, which on Windows a signal would not.
    signal?.addEventListener("abort", () => (args.includes("-I") ? child.stdin.end() : child.kill()));
    let lastLine = `${program} failed.`;
    for (const input of [child.stdout, child.stderr]) {
      readline.createInterface({ input }).on("line", (line) => {
        if (input === child.stderr && line.trim()) lastLine = line.trim();
        if (line.trim()) onLine?.(line);
      });
    }
    child.on("error", reject);
    child.on("close", (status) =>
      status === 0 ? resolve(lastLine) : reject(signal?.reason ?? new Error(lastLine)),
    );
  });
}
