import { tryDecode } from '../../files/read.js';
import { childOf, getAt } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { inside, namesOf, type Recording } from './recording.js';

export const har: Recording = {
  keys: new Set(['request', 'response', 'url', 'startedDateTime']),
  data: new Set(['request', 'response']),
  turnOf({ request, response, startedDateTime }, list) {
    const isEntry = request !== undefined && (list === 'entries' || (response ?? startedDateTime) !== undefined);
    return isEntry ? { is: 'result', names: namesOf(inside(request, 'url')) } : undefined;
  },
  carriedBy(record) {
    const status = Number(String(getAt(record, ['response', 'status'])));
    if (!(status >= 200 && status < 300)) return { unreadable: UNREADABLE.status };
    const content = getAt(record, ['response', 'content']);
    const body = childOf(content, 'text');
    if (typeof body !== 'string' || body === '') return { unreadable: UNREADABLE.body };
    const plain = childOf(content, 'encoding') === 'base64' ? tryDecode(Buffer.from(body, 'base64')) : body;
    return plain === undefined ? { unreadable: UNREADABLE.encoding } : { payload: plain.replace(/^\ufeff/, '') };
  },
};
