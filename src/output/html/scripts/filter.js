// Which rows the address asks for.

/** @type {(test: (tag: Tag) => boolean) => (row: number) => boolean} */
function hasTag(test) {
  const passes = tags.map(test);
  return (row) => facts[row][2].some((tag) => passes[tag]);
}

/** The tests that a row must pass, each with its words. @type {(state: URLSearchParams) => [(row: number) => boolean, string][]} */
function filters(state) {
  return [...state].flatMap(([name, wanted]) => {
    if (name === "from") return [[hasTag(([facet, day]) => facet === "day" && day >= wanted), `started from ${wanted}`]];
    if (name === "to") return [[hasTag(([facet, day]) => facet === "day" && day <= wanted), `started up to ${wanted}`]];
    if (name === "q") return wanted.toLowerCase().split(/[\s*]+/).filter(Boolean).map(search);
    const chosen = tags.find(([facet, value]) => facet === name && value === wanted);
    if (!tags.some(([facet]) => facet === name)) return [];
    return [[hasTag((tag) => tag === chosen), chosen?.[2] ?? wanted]];
  });
}

/** @type {(word: string) => [(row: number) => boolean, string]} */
function search(word) {
  const isTagged = hasTag(([facet, value, , words]) => (facet === "account" && value.toLowerCase() === word) || words.split(" ").some((own) => own.startsWith(word)));
  return [(row) => searched[row].includes(word) || isTagged(row), `"${word}"`];
}
