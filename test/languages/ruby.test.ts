import { expect, test } from 'vitest';
import { rewrite } from '../../worker/code/syntax/source.ts';
import { roleOf } from '../../worker/languages/file-roles.ts';
import { ruby } from '../../worker/languages/ruby/index.ts';
import { parseSource } from '../../worker/languages/sources.ts';
import { crashFrames, describeFrame } from '../../worker/languages/stack-frames.ts';

test.each([
  ['assert_equal 3, total([1, 2])', 'assert_equal 1, total([1, 2])'],
  ['expect(name).to eq("ab")', 'expect(name).to eq("qb")'],
  ['_(total).must_equal wanted', '_(total).must_equal "agent-fix canary"'],
  ['expect(list).not_to be_empty', 'raise "agent-fix canary"'],
])('the canary turns %s into %s', (text, falsified) => {
  const source = parseSource('a_test.rb', text);
  expect(
    rewrite(
      source,
      ruby.proof.canaries(source).map(({ replacement }) => replacement),
    ),
  ).toBe(falsified);
});

test.each([
  ["/ci/lib/cart.rb:3:in 'Cart#total': undefined method", ['lib/cart.rb:3 in total']],
  ["     # ./lib/cart.rb:4:in `block (2 levels) in total'", ['lib/cart.rb:4 in total']],
  ["\tfrom /var/lib/gems/3.1.0/gems/shop-1/lib/cart.rb:3:in `total'", []],
])('reads the frame %s', (line, expected) => {
  expect(crashFrames(line, ['lib/cart.rb']).map(describeFrame)).toEqual(expected);
});

test('knows its files', () => {
  const files = ['lib/cart.rb', 'cart_spec.rb', 'spec/spec_helper.rb', '.rubocop.yml', 'Rakefile'];
  expect(files.map((file) => roleOf(file))).toEqual(['source', 'test', 'runner', 'lint', 'build']);
});
