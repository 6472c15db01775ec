// The folder of `--out`. No file of the user's in it is ever lost, and no verdict of an earlier run survives in it.

import { existsSync, realpathSync, rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { displayPath, withFileErrors } from '../../base/files/read.js';
import { backUpBeforeOverwriting, holdsUserData, type WriteOptions, writeAll } from '../../base/files/write.js';

/** A replay writes its receipts itself, as it goes. They hold no verdict, and may be a trace source. */
const isReceipts = (file: string): boolean => file.endsWith('.jsonl');

export class ReportFolder {
  /** The paths of the command's reports. Empty until a folder is chosen. */
  files: string[] = [];
  private inputs: string[] = [];
  /** The user's files that `--yes` allowed to be replaced. Each has its backup. */
  private readonly approved: Set<string> = new Set();

  constructor(
    private readonly names: readonly string[],
    private readonly options: WriteOptions,
  ) {}

  /** Throws if a report would replace a file of the user's there, unless `--yes` was given. */
  choose(folder: string): void {
    this.files = this.names.map((name) => resolve(folder, name));
    this.protectUserFiles();
  }

  /** Names files that the command reads. An input is the user's, even if Fourcell once wrote it. */
  addInputs(files: readonly string[]): void {
    this.inputs = this.inputs.concat(files);
    this.protectUserFiles();
  }

  removeOldReports(): void {
    if (this.options.dryRun) return;
    const userFiles = this.findUserFiles();
    for (const file of this.files) {
      if (existsSync(file) && !userFiles.includes(file) && !isReceipts(file)) withFileErrors(file, () => rmSync(file));
    }
  }

  /** Writes every report, or none, and returns their paths for the answer. */
  write(render: (name: string) => string | Iterable<string>): string[] {
    // A user's file may have appeared while the command ran.
    this.protectUserFiles();
    const reports = this.files.filter((file) => !isReceipts(file));
    if (!this.options.dryRun) writeAll(new Map(reports.map((file) => [file, render(basename(file))])));
    return this.files.map((file) => displayPath(file));
  }

  private findUserFiles(): string[] {
    const existing = this.files.filter((file) => existsSync(file));
    if (existing.length === 0) return [];
    const inputs = new Set(this.inputs.filter((file) => existsSync(file)).map((file) => realpathSync(file)));
    return existing.filter((file) => inputs.has(realpathSync(file)) || holdsUserData(file));
  }

  private protectUserFiles(): void {
    const files = this.findUserFiles().filter((file) => !this.approved.has(file));
    backUpBeforeOverwriting(files, this.options, 'Choose another folder for --out. Or add --yes, which keeps a .bak.');
    for (const file of files) this.approved.add(file);
  }
}
