// Which parts of two values differ.

const GRAPHEMES = new Intl.Segmenter(undefined, { granularity: "grapheme" });
const WORD = /[\p{L}\p{N}\p{M}]/u;
// Letters that keep their shape beside a mark. A word in any other script, such as Arabic, is marked whole.
const UNJOINED = /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}]/u;
// Letters that are each a word, or nearly.
const STANDALONE = /^[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]/u;
const MOST_COMPARED = 400;

/** Return each value as a list of `{ text, differs }`. Case is no difference. */
export function differences(left, right) {
  if (Math.max(left.length, right.length) > MOST_COMPARED) {
    return [left, right].map((text) => [{ text, differs: folded(left) !== folded(right) }]);
  }
  const sides = [left, right].map(words);
  const allWords = sides.map((side) => side.map((units) => ({ text: units.map((it) => it.text).join(""), units })));
  // Whole words first, so that a stray letter of one word is not paired with another's.
  markShared(...allWords);
  const rest = allWords.map((side) => side.filter((word) => !word.shared).map((word) => word.units));
  markShared(...rest.map((side) => side.flat()));
  for (const units of rest.flat()) {
    const isAlike = 2 * units.filter((it) => it.shared).length > units.length;
    for (const unit of units) unit.differs = !(isAlike && unit.shared);
  }
  return sides.map((side) => merged(side.flat()));
}

export function folded(text) {
  return text.normalize().toLowerCase();
}

/** Split text into words and separators, each a list of the smallest units that may be marked. */
function words(text) {
  const found = [];
  let isOpen = false;
  for (const { segment } of GRAPHEMES.segment(text)) {
    const continues = WORD.test(segment) && !STANDALONE.test(segment);
    if (!(isOpen && continues)) found.push([]);
    found.at(-1).push(segment);
    isOpen = continues;
  }
  const divided = (units) => (units.every((it) => UNJOINED.test(it)) ? units : [units.join("")]);
  return found.map((units) => divided(units).map((text) => ({ text })));
}

/** Set `shared` on the items of a longest common subsequence. */
function markShared(left, right) {
  const [a, b] = [left, right].map((items) => items.map((it) => folded(it.text)));
  const longest = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      longest[i][j] = a[i] === b[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] === b[j]) left[i++].shared = right[j++].shared = true;
    else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
}

function merged(units) {
  const parts = [];
  for (const { text, differs = false } of units) {
    if (parts.at(-1)?.differs === differs) parts.at(-1).text += text;
    else parts.push({ text, differs });
  }
  return parts;
}
