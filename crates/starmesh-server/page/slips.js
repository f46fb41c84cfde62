// The marks that are flagged as likely wrong.

import { Recording } from "./recording.js";

/** @import { Mark } from "./marks.js" */
/** @import { Source } from "./source.js" */

/**
 * Those of the source's own that are still as they were when they were flagged.
 * @type {(source: Source) => (Mark & {likelier?: string})[]}
 */
export function slipsOf(source) {
  if (!(source instanceof Recording)) return source.marks.filter((mark) => mark.doubted);
  return source.slips.flatMap(({ recording, first, last, label, likelier }) => {
    const mark = source.marks.find((mark) => mark.first === first && mark.last === last && mark.label === label);
    return mark && recording === source.name ? [{ ...mark, likelier }] : [];
  });
}
