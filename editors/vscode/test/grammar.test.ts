import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadWASM, OnigScanner, OnigString } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const path = "syntaxes/flow.tmLanguage.json";
const grammar = new Registry({
  onigLib: loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => ({
    createOnigScanner: (patterns: string[]) => new OnigScanner(patterns),
    createOnigString: (text: string) => new OnigString(text),
  })),
  loadGrammar: async () => parseRawGrammar(readFileSync(path, "utf8"), path),
}).loadGrammar("source.fgc");

/** Returns each token's text and innermost scope. */
async function tokenize(source: string): Promise<[string, string][]> {
  const loaded = await grammar;
  assert.ok(loaded);
  let state = INITIAL;
  return source.split("\n").flatMap((line) => {
    const { tokens, ruleStack } = loaded.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.map((t): [string, string] => [line.slice(t.startIndex, t.endIndex).trim(), t.scopes.at(-1) ?? ""]);
  });
}

const cases: [source: string, token: string, scope: string][] = [
  ["extern block Charge(o: Order) {", "extern", "storage.modifier"],
  ["extern block Charge(o: Order) {", "Charge", "entity.name.function"],
  ["enum Größe { A }", "Größe", "entity.name.type"],
  ["state {", "state", "storage.type"],
  ["  state: map[K]0..2", "state", "variable"],
  ["  state: map[K]0..2", "map", "support.type"],
  ["  state: map[K]0..2", "..", "keyword.operator"],
  ["  limit.add(m)", "limit", "variable"],
  ["  if id in seen {", "id", "variable"],
  ["flow F() limit 1 each {", "limit", "keyword"],
  ["flow F() limit 1 each {", "each", "storage.modifier"],
  ["flow F() on crash resume {", "on crash resume", "keyword"],
  ["x = count s in S: true", "count", "keyword"],
  ["x = m.count", "count", "variable"],
  ["x = iffy", "iffy", "variable"],
  ["/* a\nif */ b", "if", "comment.block"],
  ['assert a, "no \\" // x"', "// x", "string"],
  ['harm "open\nlet', "let", "keyword"],
];

for (const [source, token, scope] of cases) {
  test(`${token} in ${JSON.stringify(source)} is ${scope}`, async () => {
    const found = (await tokenize(source)).find(([text]) => text === token);
    assert.ok(found?.[1].startsWith(scope), `got ${found}`);
  });
}

/** Returns one of the parser's lists of words. */
function parserWords(name: string): string[] {
  const source = readFileSync("../../grammar/token.go", "utf8");
  const list = new RegExp(`${name} = \\[\\]string\\{([^}]+)\\}`).exec(source);
  const words = list?.[1].match(/\w+/g);
  assert.ok(words);
  return words;
}

test("every reserved word of the parser is highlighted", async () => {
  for (const word of parserWords("ReservedWords")) {
    assert.match((await tokenize(word))[0][1], /^(keyword|constant)/, word);
  }
});

test("every statement of the language starts with a keyword", async () => {
  const tokens = await tokenize(readFileSync("../../grammar/testdata/everything.flow", "utf8"));
  for (const word of parserWords("StatementWords")) {
    const highlighted = tokens.some(([text, scope]) => text === word && scope.startsWith("keyword"));
    assert.ok(highlighted, word);
  }
});

test("every declaration of the language starts with a keyword", async () => {
  const lines = readFileSync("../../grammar/testdata/everything.flow", "utf8").match(/^[a-z].*/gm);
  assert.ok(lines);
  for (const line of lines) {
    assert.match((await tokenize(line))[0][1], /^(keyword|storage)/, line);
  }
});
