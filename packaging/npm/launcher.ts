#!/usr/bin/env node
// The `whither` command of the npm package. It runs the native binary that came with it.

import { spawnSync } from "node:child_process";
import { existsSync, linkSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { constants } from "node:os";
import { dirname } from "node:path";
import { BINARY_PACKAGE, keptProgram, packagedProgram } from "../../clients/typescript/client.ts";

/**
 * A shared hook has come here through PATH, so it found no binary where it looks first. A link there spares
 * the next one Node's start. It follows an upgrade, and is made anew if it comes to dangle.
 */
function linkForHooks(program: string): void {
  try {
    const kept = keptProgram();
    if (existsSync(kept)) return;
    mkdirSync(dirname(kept), { recursive: true });
    rmSync(kept, { force: true });
    // On Windows a symbolic link takes a privilege.
    if (process.platform === "win32") linkSync(program, kept);
    else symlinkSync(program, kept);
  } catch {
    // The hook works all the same.
  }
}

function main(args: string[]): number {
  const program = packagedProgram();
  if (!program) {
    console.error(
      `whither: the package ${BINARY_PACKAGE} is missing. Install it too, or install with optional dependencies.`,
    );
    return 1;
  }
  if (args[0] === "hook" || (args[0] === "serve" && args[1] === "--host")) linkForHooks(program);
  const { status, signal, error } = spawnSync(program, args, { stdio: "inherit" });
  if (error) console.error(`whither: ${error.message}`);
  return signal ? 128 + constants.signals[signal] : (status ?? 1);
}

process.exitCode = main(process.argv.slice(2));
