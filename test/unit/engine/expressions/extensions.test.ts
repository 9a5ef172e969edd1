import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileExpression } from '../../../../engine/expressions/compile.ts';
import { printJson } from '../../../../engine/values/json.ts';
import { Decimal } from '../../../../engine/values/value.ts';
import { WrittenNumber } from '../../../../engine/values/written-number.ts';
import { over, range } from '../aggregates/support.ts';
import { evaluate, gives, options, plain, readsOf, scopeOf, thrown } from './support.ts';

describe('lists and sets', () => {
  gives([
    ['[[0.1, 0.2, 0.3].sum(), [event.id, 2].sum(), [event.price, null, 1].sum()]', '[0.6,9007199254740995,13.5]'],
    ['[decimal("0.1"), 0.2].sum()', '"0.3"'],
    ['[[].sum(), [null].min(), [].max(), event.missing.sum()]', '[0,null,null,null]'],
    ['[event.items.map(i, i.n).min(), ["9", "10"].max(), [[1, 2], [1, 3]].max()]', '[1,"9",[1,3]]'],
    [
      '[[3, decimal("2.5"), -1].sort(), ["b", "a"].sort(), [2, null].sort(), [].sort()]',
      '[[-1,"2.5",3],["a","b"],null,[]]',
    ],
    ['["bb", "c", "aa", "d"].sortBy(text, -size(text))', '["bb","aa","c","d"]'],
    ['[1, 1.0, decimal(1), "1", null, null, [1], [1u], event.id, event.id - 1].distinct().size()', '6'],
    ['[{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 2}].distinct()', '[{"a":1,"b":2},{"a":2}]'],
    ['[[1, [2, [3]]].flatten(), [1, [2, [3]]].flatten(2), [[1]].flatten(0)]', '[[1,2,[3]],[1,2,3],[[1]]]'],
    ['[lists.range(4).slice(1, 3), lists.range(3).reverse(), lists.range(0)]', '[[1,2],[2,1,0],[]]'],
    ['[event.items.first().n, [1, 2].last(), [].first(), [].last().orValue(5)]', '[1,2,null,5]'],
    ['[sets.contains([1, 2], [2.0]), sets.contains([1], [1, 2]), sets.contains([], [])]', '[true,false,true]'],
    ['[sets.equivalent([1, 1], [1u]), sets.equivalent([1, 2], [1])]', '[true,false]'],
    ['[sets.intersects([[1], 2], [[1.0]]), sets.intersects([1], ["1"])]', '[true,false]'],
    ['["ab"].map(sets, sets.contains("a")) + ["ab"].map(regex, regex.replace("a", "c"))', '[true,"cb"]'],
  ]);

  it.each(['sum', 'min', 'max'])('%s() agrees with the aggregate', async (name) => {
    const item = fc.oneof(fc.double(), fc.integer(), fc.constantFrom(null, '1.50', 2n ** 63n, new Decimal('0.1')));
    await fc.assert(
      fc.property(fc.array(item), (list) => {
        expect(printJson(evaluate(`event.${name}()`, list))).toBe(printJson(over(`${name}(event.x)`, list)));
      }),
      { seed: 1 },
    );
  });
});

describe('maps, bindings and comprehensions', () => {
  gives([
    ['event.user + {"id": null, "to": 1} + {"__proto__": 2}', '{"id":null,"to":1,"__proto__":2}'],
    ['[({1: "a"} + {1.0: "b", "c": 2})[1], event.missing + {"a": 1}]', '["b",null]'],
    ['cel.bind(x, event.n + 1, cel.bind(x, x * 2, x) + x)', '24'],
    ['cel.bind(x, event.n / event.zero, event.n > 0 ? 1 : x)', '1'],
    ['event.items.map(i, cel.bind(n, i.n, [10].map(i, i + n)))', '[[11],[12],[null]]'],
    ['event.items.transformList(at, item, item.n > 1, at)', '[1]'],
    ['event.user.transformList(name, value, [name, value])', '[["id",4]]'],
    ['["a", "b"].transformMap(at, text, text + text)[1]', '"bb"'],
    ['["a", "b"].transformMapEntry(at, text, {text: at})', '{"a":0,"b":1}'],
    ['event.missing.transformMap(k, v, v)', 'null'],
  ]);

  it('binds anew for each event', () => {
    const { evaluate: run } = compileExpression('cel.bind(x, 6 / event.n, x + x)', options);
    expect([1, 0, 2].map((n) => thrown(() => run(scopeOf({ n }))).gave)).toEqual([12, undefined, 6]);
  });

  it.each([
    ['cel.bind(u, event.user, u.id + u.home.zip)', { user: { id: true, home: { zip: true } } }],
    ['cel.bind(u, event.user, cel.bind(h, u.home, has(h.zip)))', { user: { home: { zip: true } } }],
    ['cel.bind(u, event.user, u).id', { user: true }],
    ['cel.bind(u, event.user, u[event.field])', { user: true, field: true }],
    ['cel.bind(event, event.a, event.b) + event.c', { a: { b: true }, c: true }],
    ['cel.bind(e, event, e.list.map(e, e.x))', { list: true }],
    ['cel.bind(u, coalesce(event.a, event.b), u.id)', { a: true, b: true }],
    ['event.tags.all(event, v, event == v) && event.b', { tags: true, b: true }],
    ['event.tags.transformMap(k, v, k == event.a, event.b).x', { tags: true, a: true, b: true }],
    ['event.list.sortBy(i, i.at)[0].x + event.a.orValue(event.b).x', { list: true, a: true, b: true }],
    ['(event + {"a": 1}).b', true],
  ])('knows what %s reads', (source, fields) => expect(plain(readsOf(source).event)).toEqual(fields));
});

describe('text, encodings and mathematics', () => {
  gives([
    [
      String.raw`[regex.extract("id-42", r"id-(\d+)"), regex.extract("a", "b"), regex.extract("a", "a(b*)")]`,
      '["42",null,null]',
    ],
    ['[regex.extract("a", "b").hasValue(), regex.extract("ab", "b").value()]', '[false,"b"]'],
    [String.raw`[regex.extractAll("a1 b22", r"\d+"), regex.extractAll("baaac", "a*")]`, '[["1","22"],["","aaa",""]]'],
    [String.raw`regex.replace("ab cd", r"(\w)(\w)", r"\2\1\\$")`, String.raw`"ba\\$ dc\\$"`],
    ['"%02d%%".format(eventTime.getHours())', '"01%"'],
    ['[0, 2, -1].map(n, regex.replace("aaa", "a", "b", n))', '["aaa","bba","bbb"]'],
    ['regex.replace(event.name, "", "-")', '"-Z-o-ë-😀-"'],
    ['[base64.encode("é"), string(base64.decode("w6k"))]', '["w6k=","é"]'],
    [`[json.decode('{"id": 9007199254740993}').id, json.decode(b"[1]")]`, '[9007199254740993,[1]]'],
    ['json.encode({"at": eventTime})', JSON.stringify('{"at":"2024-03-31T01:30:00.250Z"}')],
    [
      '[sha256("abc"), sha256(b"abc")].distinct()',
      '["ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"]',
    ],
    [
      '[math.pow(2, 10), math.log(math.exp(2)), math.log(0), math.atan2(1, 0) == math.asin(1)]',
      '[1024,2,"-Infinity",true]',
    ],
    ['[math.sin(0), math.cos(0), math.tan(0), math.acos(1), math.pow(event.missing, 2)]', '[0,1,0,0,null]'],
    [
      '"%02d|%04d|%+d|%08.2f|%4s|%-4s|%04X".format([event.n, -7, 7, -1.5, "😀", "a", 255])',
      '"07|-007|+7|-0001.50|   😀|a   |00FF"',
    ],
  ]);
});

describe('times', () => {
  gives([
    [
      '["2024-03-01", "2024/3/1 1:0:0 +0100", "20240301T000000Z", 1709251200, [2024, 3, 1]].map(x, timestamp(x)).distinct()',
      '["2024-03-01T00:00:00.000Z"]',
    ],
    ['string(timestamp("2024-03-01 10:00:00,123456789"))', '"2024-03-01T10:00:00.123456789Z"'],
    ['string(timestamp("1/3/2024 10:00:00.1234", "%d/%m/%Y %T.%f", "Europe/Paris"))', '"2024-03-01T09:00:00.1234Z"'],
    ['timestamp(20240301, "%Y%m%d", "+05:30")', '"2024-02-29T18:30:00.000Z"'],
    ['timestamp("2024-10-27 02:30 CET", "%F %R %Z", "Europe/Paris")', '"2024-10-27T01:30:00.000Z"'],
    ['eventTime.format("%F %T.%f %z %Z", "Europe/Paris")', '"2024-03-31 03:30:00.250 +0200 CEST"'],
    [
      'eventTime.format(" %a %A %b %B %j %y  %I %p %z 100%%", "-03:30")',
      '" Sat Saturday Mar March 090 24  10 PM -0330 100%"',
    ],
    ['timestamp("2024-03-01T00:05:00.000001Z").format("%e|%-d|%-H|%I|%f|%Z")', '" 1|1|0|12|000001|UTC"'],
  ]);

  it.each(['UTC', 'America/St_Johns', 'Australia/Lord_Howe', 'Asia/Dubai'])(
    'reads what it writes in %s',
    async (zone) => {
      const layout = `"%a %e %B %Y %I:%M:%S.%f %p %Z", "${zone}"`;
      const { evaluate: run } = compileExpression(`timestamp(eventTime.format(${layout}), ${layout})`, options);
      await fc.assert(
        fc.property(fc.integer({ min: 1e12, max: 1.75e12 }), (eventTime) => {
          expect(run({ ...scopeOf(null), eventTime }).millis).toBe(eventTime);
        }),
        { seed: 1, numRuns: 50 },
      );
    },
  );
});

describe('a number with more digits than a double holds', () => {
  const v = new WrittenNumber('0.99999999999999999');
  const event = { v, list: [v], json: '{"v": 0.99999999999999999}' };

  it.each([
    'event.v',
    'coalesce(event.x, event.v)',
    'event.v > 0 ? event.v : 0',
    'event.list[0]',
    'json.decode(event.json).v',
    'event.list.first()',
    'event.list.map(a, a).filter(a, a > 0)[0]',
    '({"a": event.v} + {}).a',
    'cel.bind(a, event.v, a)',
  ])('keeps them in %s for decimal() alone', (source) => {
    expect(printJson(evaluate(`decimal(${source})`, event))).toBe('"0.99999999999999999"');
    expect(evaluate(source, event)).toBe(1);
  });

  it.each([
    ['event.list.sum()', 1],
    ['event.list.max()', 1],
    ['math.least(event.list)', 1],
    ['1 in event.list && event.list == [1] && sets.contains([1], event.list)', true],
    ['"%s %s".format([event.v, event.list])', '1 [1]'],
  ])('is a double in %s', (source, value) => expect(evaluate(source, event)).toBe(value));
});

it.each([
  ['[event.name].sum()', 'sum takes a number or a plain decimal'],
  ['[event.n, "a"].sort()', 'cannot sort a number with a string'],
  ['event.items.sort()', 'cannot sort by a map'],
  ['event.items.slice(1, 4)', 'cannot end at 4 in a list of 3'],
  ['event.items.transformMapEntry(i, v, {"a": i})', 'has the key "a" twice'],
  ['event.items.transformMapEntry(i, v, i)', 'must make maps'],
  ['json.decode(event.name)', 'not valid JSON'],
  ['base64.decode(event.price)', 'is not base64'],
  ['sha256(event.n)', 'needs a string or bytes'],
  ['event.name.format("%F")', 'format() does not apply to the string'],
  ['timestamp(event.name, "%F")', 'is not a real date and time in the pattern "%F"'],
  ['eventTime.format("%F", event.name)', 'is not a time zone'],
])('a record is refused by %s', (source, message) => {
  expect(thrown(() => evaluate(source))).toMatchObject({
    reason: 'Expression',
    message: expect.stringContaining(message),
  });
});

it.each([
  ['"%d %d".format(1)', 'needs a list'],
  ['"%d".format(event.a, "UTC")', 'needs one list'],
  ['eventTime.format("yyyy-MM-dd")', "strftime's directives"],
  ['eventTime.format("%F", "Mars/Base")', 'is not a time zone'],
  ['timestamp(event.a, "%d/%m")', 'needs a year'],
  ['cel.bind(p, "(", event.a.matches(p))', 'is not an RE2 pattern'],
  ['regex.extract(event.a, "(a)(b)")', 'more than one group'],
  [String.raw`regex.replace(event.a, "(a)", r"\2")`, 'names group 2, but the pattern has 1'],
  ['regex.replace(event.a, "(a)", "$1")', String.raw`write r"\1"`],
  ['event.a.slice(-1, 2)', 'no negative index'],
  ['event.a.flatten(-1)', 'no negative depth'],
  ['cel.bind(r, result, r.totl)', 'did you mean "total"?'],
  ['cel.bind(x, 1, x) + x', 'unknown variable "x"'],
  ['cel.bind("x", 1, 2)', 'takes a name, a value and an expression'],
  ['event.a.transformList(x, x)', 'takes two names'],
  ['event.a.all(x, x, true)', 'must differ'],
  ['json.decod(event.a)', 'did you mean "json.decode"?'],
  ['math.max(event.a, 1)', 'did you mean "math.greatest"?'],
  ['max(event.a, 1)', 'math.greatest(a, b)'],
])('the mistake in %s is caught before the flow runs', (source, message) => {
  expect(thrown(() => compileExpression(source, options))).toMatchObject({
    column: expect.any(Number),
    message: expect.stringContaining(message),
  });
});

it.each([
  ['"%q".format(event.list)', 'does not know the clause "%q"'],
  ['"100%".format([event.a])', '%% for a percent sign'],
  ['"%s %s".format([event.a])', 'more clauses than its 1 arguments'],
  ['"%s %d".format([event.a, "b"])', 'cannot write the string "b" as "%d"'],
  ['event.a % 0', 'division by zero'],
  ['timestamp(event.a, "%F", coalesce(event.zone, "Europe/Pariss"))', 'is not a time zone'],
  ['duration(event.a ? "1h" : "1d")', 'is not a duration'],
  ['event.a.substring(2, 1)', 'cannot start at 2 and end at 1'],
  ['event.a + ("a" + 1)', '"+" does not apply'],
  ['1 / 0', 'division by zero'],
  ['eventTime.getHours(event.a ? "UTC" : "Mars/Base")', 'is not a time zone'],
])('%s compiles, since it may never run, with one warning', (source, message) => {
  const warnings: string[] = [];
  compileExpression(source, { ...options, warn: (warning) => warnings.push(warning) });
  expect(warnings).toEqual([expect.stringContaining(message)]);
});

describe('the cost of one evaluation', () => {
  const list = range(100_000);
  const map = Object.fromEntries(range(1000).map((at) => [`k${at}`, at]));
  const event = { list, map, text: 'a'.repeat(100_000), json: JSON.stringify('a'.repeat(100_000)) };
  const nested = (first, next, last) =>
    `cel.bind(a, ${first}, ${`cel.bind(a, ${next}, `.repeat(40)}${last}${')'.repeat(41)}`;

  it.each([
    ['a long range', 'lists.range(size(event.list) * 10000)'],
    ['bindings that share their parts', nested('event.text', '[a, a]', 'a')],
    ['constants that share their parts', nested('"a"', '[a, a]', '"%s".format([a])')],
    ['bindings that double a list', nested('[event.text]', 'a + a', 'a')],
    ['flattening what shares its parts', nested('event.list', '[a, a]', 'a.flatten(50).size()')],
    ['encoding what shares its parts', nested('event.text', '[a, a]', 'json.encode(a).size()')],
    ['hashing what shares its parts', nested('event.text', '[a, a]', 'a.distinct().size()')],
    ['searches that may each read the rest of the text', 'regex.extractAll(event.text, "a")'],
    ['a pattern with many states alive at once', 'event.text.matches("[ab]*a[ab]{300}[cd]")'],
    ['a replacement that multiplies', 'regex.replace(event.text, "^a|a$", event.text).replace("a", event.text)'],
    ['a map with many long keys', 'lists.range(200).transformMapEntry(i, v, {event.text + string(i): 1}).size()'],
    ...[
      'event.list.sum()',
      'event.list.sort()',
      'event.list.reverse()',
      'json.decode(event.json)',
      'sha256(event.text)',
    ].map((work) => [`${work} in a loop`, `event.list.all(i, ${work} != null)`]),
  ])('stops %s', (_, source) => expect(thrown(() => evaluate(source, event)).reason).toBe('TooLarge'));

  it('allows an ordinary pattern on a text of 1 MB', () => {
    expect(evaluate('event.matches("(?i)error|warning|fatal failure")', `${'a'.repeat(1e6)}Error`)).toBe(true);
  });

  it('does not multiply the choices of nested bindings', () => {
    expect(evaluate(nested('"UTC"', 'event.n > 0 ? a : a', 'eventTime.getHours(a)'))).toBe(1);
  });

  it('does not work out a failed binding twice', () => {
    expect(() => evaluate(nested('event.n / event.zero > 0', 'a || a', 'a'))).toThrow('division by zero');
  });

  it('allows the longest flatMap to be sorted, or rid of repeats', () => {
    expect(evaluate('event.list.sortBy(n, -n).distinct().size()', event)).toBe(100_000);
  });
});
