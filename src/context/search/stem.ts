// Light stemmers for lowercase words without diacritics. A stem need not be a word: it only has to be the same for
// the forms of one word.

/** Verbs that are common in talk about code and that no suffix rule reaches, the plain form first. */
const IRREGULAR_VERBS = `begin began begun, break broke broken, bring brought, build built, catch caught,
  choose chose chosen, find found, forbid forbade forbidden, forget forgot forgotten, freeze froze frozen, get got,
  give gave given, go went gone goes, hang hung, hide hid hidden, hold held, keep kept, lose lost, make made, pay paid,
  run ran, say said, see saw seen, send sent, spend spent, take took taken, tell told, throw threw thrown,
  write wrote written`;

const PLAIN_FORM = new Map(
  IRREGULAR_VERBS.split(/,\s+/).flatMap((verb) => {
    const [plain = '', ...forms] = verb.split(' ');
    return forms.map((form) => [form, plain] as const);
  }),
);

function stemEnglish(word: string): string {
  return (PLAIN_FORM.get(word) ?? word)
    .replace(/(?<=..[^su]|^id)s$/, '')
    .replace(/(?<=[aeiouy].*)(?:(?<!e)ed|ing)$/, '')
    .replace(/(?<=..)e$/, '')
    .replace(/(?<=..[^su])s$/, '') // "aliases" has now come down to "alias", and must follow it.
    .replace(/(?<=.[^aeiou])y$/, 'i')
    .replace(/(?<=..)([^aeiou])\1$/, '$1');
}

/** Endings of Russian nouns, adjectives and verbs, with й written и as it is once diacritics are gone. */
const RUSSIAN_ENDING =
  /(?<=.{3})(?:[аяеи]л[аои]?|[аяеи]ть|[ая]?(?:ешь|ете?|ем|ют)|ишь|ите?|[ауя]т|[ое]го|[ое]му|и?[аяиы]ми|и?[аяиы]х|и?[аяоеиы]м|[ое]в)?[аеиоуыьэюяіє]*$/;

function stemRussian(word: string): string {
  const bare = word.replace(/(?<=.{4})с[яь]$/, '');
  // Twice, because a stem may itself end like an ending: "пакет" and "пакетами" must meet.
  return bare
    .replace(RUSSIAN_ENDING, '')
    .replace(RUSSIAN_ENDING, '')
    .replace(/(?<=.{3})[ое]к$/, 'к');
}

export function stem(word: string): string {
  if (/^[a-z]+$/.test(word)) return stemEnglish(word);
  return /^\p{Script=Cyrillic}+$/u.test(word) ? stemRussian(word) : word;
}
