// Times, shown in the manner of the file's own.

const DAY = 86_400;
/** Plain numbers from here on are seconds since 1970. */
const UNIX = 1e9;

export class Clock {
  /**
   * @param {"elapsed" | "date"} kind
   * @param {number} offset The seconds by which its zone is ahead of UTC.
   */
  constructor(kind, offset = 0) {
    this.kind = kind;
    this.offset = offset;
  }

  /**
   * The clock on which the input wrote `text`.
   * @param {string} text
   */
  static like(text) {
    const number = Number(text.replace(",", "."));
    if (Number.isFinite(number)) return new Clock(number >= UNIX ? "date" : "elapsed");
    if (/^\d{1,2}:\d\d/.test(text)) return new Clock("elapsed");
    const [, sign, hours, minutes] = /:[\d.]+([+-])(\d\d):?(\d\d)?$/.exec(text) ?? [];
    return new Clock("date", sign ? Number(`${sign}1`) * (3600 * Number(hours) + 60 * Number(minutes ?? 0)) : 0);
  }

  static local() {
    return new Clock("date", -60 * new Date().getTimezoneOffset());
  }

  /**
   * The seconds that a typed time stands for, or null. A time of day without a date is on the day of `near`.
   * @param {string} text @param {number} near
   */
  parse(text, near) {
    const pattern = /^(?:(\d{4}-\d\d-\d\d)[T\s]*)?(-?)(\d+(?::[0-5]?\d){0,2})?(?:[.,](\d+))?\s*s?$/i;
    const [, date, minus, digits = "", fraction] = pattern.exec(text) ?? [];
    const parts = digits ? digits.split(":").map(Number) : [];
    const seconds = (/** @type {number[]} */ all) =>
      all.reduce((sum, part) => 60 * sum + part, 0) + Number(`0.${fraction ?? 0}`);
    if (!date && !digits && !fraction) return null;
    if (this.kind === "elapsed") return date ? null : (minus ? -1 : 1) * seconds(parts);
    if (minus || parts.length === 1 || parts[0] > 23 || (fraction && parts.length < 3)) return null;
    const midnight = date ? Date.parse(date) / 1000 : DAY * Math.floor((near + this.offset) / DAY);
    return Number.isNaN(midnight) ? null : midnight + seconds([...parts, 0, 0, 0].slice(0, 3)) - this.offset;
  }

  /**
   * @param {number} seconds
   * @param {number} grain The shortest time that should show as a difference.
   * @param {boolean} withDate
   */
  format(seconds, grain = 1, withDate = true) {
    const digits = Math.min(6, Math.max(0, Math.ceil(-Math.log10(grain) - 1e-9)));
    const exact = Number((seconds + this.offset).toFixed(digits));
    const fraction = (Math.abs(exact) % 1).toFixed(digits).slice(1);
    const moment = new Date(1000 * Math.trunc(this.kind === "date" ? exact : Math.abs(exact)));
    if (Number.isNaN(moment.getTime())) return `${seconds} s`;
    const [date, time] = moment.toISOString().split(/[T.]/);
    if (this.kind === "elapsed") {
      const hours = Math.floor(Math.abs(exact) / 3600);
      return `${exact < 0 ? "-" : ""}${hours ? `${hours}${time.slice(2)}` : time.slice(3).replace(/^0/, "")}${fraction}`;
    }
    if (grain >= DAY) return date;
    return `${withDate ? `${date} ` : ""}${grain >= 60 ? time.slice(0, 5) : time + fraction}`;
  }
}
