// Finds text among a page's words regardless of case, accents, ligatures, hyphens and white space.
// A span is [first, last]: the positions of its first and last word.

const ENDS = 40; // letters enough to recognize a passage by either end

export function fold(text) {
  return text
    .replace(/[´¨˜ˆˇ˘˙¸]/g, "") // TeX sets an accent as a letter of its own
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\s\p{M}\p{Pd}\p{Cf}\p{Cc}−]/gu, "")
    .replace(/[‘’`]/g, "'")
    .replace(/[“”]/g, '"');
}

export class WordIndex {
  constructor(words) {
    const folded = words.map(fold);
    this.words = words;
    this.letters = folded.join("");
    this.owners = folded.flatMap((word, position) => Array(word.length).fill(position));
  }

  #matches(needle) {
    const found = [];
    const { letters, owners } = this;
    for (let at = needle ? letters.indexOf(needle) : -1; at >= 0; at = letters.indexOf(needle, at + 1)) {
      const end = at + needle.length - 1;
      const whole = owners[at - 1] !== owners[at] && owners[end + 1] !== owners[end];
      if (!found.length || found.at(-1).span[1] < owners[at]) found.push({ span: [owners[at], owners[end]], whole });
    }
    return found;
  }

  /** Every place with this phrase. "mean" is in "geomean" and in "me-" "an", but not in "some answer". */
  find(phrase) {
    const oneWord = ([first, last]) => this.words.slice(first, last).every((word) => word.endsWith("-"));
    const several = /\S[\s-]+\S/.test(phrase);
    return this.#matches(fold(phrase))
      .filter(({ span, whole }) => several || whole || oneWord(span))
      .map(({ span }) => span);
  }

  /** Where a quote is. It may leave words out with "…", skip a footnote, or run on to another page. */
  locate(quote) {
    const exact = this.#best(fold(quote));
    if (exact.length) return exact;
    const parts = quote.split(/\[…\]|…|\.\.\./).map(fold);
    return parts.flatMap((part) => {
      const whole = this.#best(part);
      return whole.length ? whole.slice(0, 1) : this.#byEnds(part);
    });
  }

  #best(needle) {
    const found = this.#matches(needle);
    return (found.some(({ whole }) => whole) ? found.filter(({ whole }) => whole) : found).map(({ span }) => span);
  }

  #byEnds(needle) {
    return [(length) => needle.slice(0, length), (length) => needle.slice(-length)].flatMap((end) => {
      let length = ENDS;
      while (length < needle.length && this.letters.includes(end(length + 1))) length++;
      return this.#best(end(length)).slice(0, 1);
    });
  }
}

/** Widens a span to whole sentences. Words are {text, line}; with their `bottom`, a gap ends a sentence too. */
export function sentenceAround(words, [first, last]) {
  const ends = (at) => /[.!?][)”"]?$/.test(words[at].text) && !/^\p{Ll}/u.test(words[at + 1].text);
  const goesOn = (at) => /^\(?(Figs?|Sec|Eq|e\.g|i\.e|vs|cf)\.$/.test(words[at].text);
  const drops = words.slice(1).map((word, at) => (word.line === words[at].line ? 0 : word.bottom - words[at].bottom));
  const usual = drops.filter((drop) => drop > 0).sort((a, b) => a - b);
  const gap = (at) => drops[at] > 1.18 * usual[usual.length >> 1]; // as below a heading
  const stops = (at) => (ends(at) && !goesOn(at)) || gap(at);
  while (first > 0 && !stops(first - 1)) first--;
  while (last < words.length - 1 && !stops(last)) last++;
  return [first, last];
}

export function textOf(words, [first, last]) {
  const joint = (at) => (at === first ? "" : words[at - 1].line === words[at].line ? " " : "\n");
  return words.slice(first, last + 1).reduce((text, word, at) => text + joint(first + at) + word.text, "");
}

/**
 * Lines as running text, with ligatures spelled out. A hyphen at a line's end stays as printed, unless `joints`
 * (evidence/hyphens.py) says what replaces it.
 */
export function asProse(lines, joints = {}) {
  return lines
    .replace(/(\S+)-\n(?=(\S+))/g, (broken, before, after) => before + (joints[broken + after] ?? "-"))
    .replace(/[ﬀ-ﬆ]/g, (ligature) => ligature.normalize("NFKC"))
    .replace(/\s+/g, " ")
    .trim();
}
