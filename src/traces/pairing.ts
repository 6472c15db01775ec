import type { Turn } from './formats/recording.js';
import { PendingCalls } from './pending-calls.js';

/** Whether a call's results are records. It is undefined if its tool cannot be told. */
type Chosen = boolean | undefined;

/** The calls that are open under one id share this, so that one which differs puts them all in doubt. */
interface OpenCall {
  chosen: Chosen;
}

/** Follows a recording's turns in order, and tells of each whether it is a result of a chosen tool. */
export class Pairing {
  private readonly tools = new PendingCalls<OpenCall>();
  /** Either side of a connection may ask other things, and each counts its own ids. */
  private readonly others = new PendingCalls<OpenCall>();
  private readonly tasks = new PendingCalls<OpenCall>();
  private readonly choose: ((name: string) => boolean) | undefined;
  private readonly idsRepeat: boolean;

  /** Without `choose`, every tool is chosen. */
  constructor(choose: ((name: string) => boolean) | undefined, idsRepeat: boolean = false) {
    this.choose = choose;
    this.idsRepeat = idsRepeat;
  }

  hear({ is, id, names, task }: Turn, connection: string): Chosen {
    const key = id === undefined ? undefined : `${connection} ${id}`;
    const told = (call: OpenCall | undefined): Chosen => (call ? call.chosen : this.choose ? undefined : true);
    const named = names && { chosen: !this.choose || names.some(this.choose) };
    // A task outlives its connection, and may be collected more than once.
    const ofTask = task === undefined ? undefined : this.tasks.peek(task)?.name;
    if (is === 'call') {
      if (key !== undefined && names === null) this.others.add(key, { chosen: false });
      else if (key !== undefined) this.open(key, told(named ?? ofTask));
      return false;
    }
    const [first, second] = is === 'result' || is === 'interim' ? [this.tools, this.others] : [this.others, this.tools];
    const call =
      key === undefined ? undefined : (first.take(key) ?? (is === 'report' ? undefined : second.take(key)))?.name;
    if (is === 'interim' && task !== undefined) this.tasks.add(task, { chosen: told(call) });
    if (is === 'interim' || (is === 'reply' && !call)) return false;
    return told(is === 'report' ? ofTask : (named ?? call));
  }

  private open(key: string, chosen: Chosen): void {
    const rival = this.idsRepeat ? this.tools.peek(key)?.name : undefined;
    if (rival && rival.chosen !== chosen) rival.chosen = undefined;
    this.tools.add(key, rival ?? { chosen });
  }
}
