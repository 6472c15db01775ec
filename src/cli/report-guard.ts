// Guards the files that `--out` is about to write. A user's file is never lost, and an old verdict never survives.
import { existsSync, realpathSync, rmSync } from 'node:fs';
import { holdsUserData } from '../files/own-output.js';
import { withFileErrors } from '../files/read.js';
import { backUpBeforeOverwriting, type WriteOptions } from '../files/write.js';

/** The four files of a report on cells. */
export const nameReports = (stem: string): string[] =>
  ['json', 'md', 'html', 'junit.xml'].map((extension) => `${stem}.${extension}`);

export class ReportGuard {
  private readonly options: WriteOptions;
  private readonly outputs: Set<string> = new Set();
  private readonly inputs: string[] = [];
  /** The user's files that `--yes` allowed to be replaced. Each has its backup. */
  private readonly approved: Set<string> = new Set();

  constructor(options: WriteOptions) {
    this.options = options;
  }

  /** Names files that the command will write. Throws if one is the user's, unless `--yes` was given. */
  addOutputs(files: readonly string[]): void {
    for (const file of files) this.outputs.add(file);
    this.check();
  }

  /** Names files that the command reads. An input is the user's, even if Fourcell once wrote it. */
  addInputs(files: readonly string[]): void {
    for (const file of files) this.inputs.push(file);
    this.check();
  }

  /** Deletes the reports of an earlier run. Receipts stay: they hold no verdict, and may be a trace source. */
  removeOldReports(): void {
    if (this.options.dryRun) return;
    const userFiles = this.findUserFiles();
    for (const file of this.outputs) {
      if (!existsSync(file) || userFiles.includes(file) || file.endsWith('.jsonl')) continue;
      withFileErrors(file, () => rmSync(file));
    }
  }

  private findUserFiles(): string[] {
    const existing = [...this.outputs].filter((file) => existsSync(file));
    if (existing.length === 0) return [];
    const inputs = new Set(this.inputs.filter((file) => existsSync(file)).map((file) => realpathSync(file)));
    return existing.filter((file) => inputs.has(realpathSync(file)) || holdsUserData(file));
  }

  private check(): void {
    const files = this.findUserFiles().filter((file) => !this.approved.has(file));
    backUpBeforeOverwriting(files, this.options, 'Choose another folder for --out. Or add --yes, which keeps a .bak.');
    for (const file of files) this.approved.add(file);
  }
}
