// HTTP Archive files, as browsers and proxies save them. Each entry's response body is a payload.
import { tryDecode } from '../../files/read.js';
import { getChild, getValue } from '../../json/access.js';
import { UNREADABLE } from '../piece.js';
import { getMember, listToolNames, type Recording } from './recording.js';

export const har: Recording = {
  sketchKeys: new Set(['request', 'response', 'url', 'startedDateTime']),
  dataKeys: new Set(['request', 'response']),

  readTurn({ request, response, startedDateTime }, listKey) {
    const isEntry = request !== undefined && (listKey === 'entries' || (response ?? startedDateTime) !== undefined);
    return isEntry ? { kind: 'result', names: listToolNames(getMember(request, 'url')) } : undefined;
  },

  readPayload(record) {
    const status = Number(String(getValue(record, ['response', 'status'])));
    if (!(status >= 200 && status < 300)) return { unreadable: UNREADABLE.status };
    const content = getValue(record, ['response', 'content']);
    const body = getChild(content, 'text');
    if (typeof body !== 'string' || body === '') return { unreadable: UNREADABLE.body };
    const text = getChild(content, 'encoding') === 'base64' ? tryDecode(Buffer.from(body, 'base64')) : body;
    return text === undefined ? { unreadable: UNREADABLE.encoding } : { payload: text.replace(/^\ufeff/, '') };
  },
};
