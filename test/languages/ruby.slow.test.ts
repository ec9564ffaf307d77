import { expect, test } from 'vitest';
import { DEFAULT_CONFIG } from '../../src/domain/config.ts';
import { reproduce } from '../../worker/replay/reproduce/reproduce.ts';
import { check, checkIn, expectToRunAlone, statuses, timeoutMs } from '../runners/support.ts';
import { environmentOf } from '../support/environment.ts';
import { allowPackageInstalls } from '../support/loopback-only.ts';

allowPackageInstalls();

const CART = { 'lib/cart.rb': 'def total(prices)\n  return 0 if prices.empty?\n  prices.sum - 1\nend\n' };
const MINITEST = {
  ...CART,
  'test/cart_test.rb': `require 'minitest/autorun'
require 'cart'
class CartTest < Minitest::Test
  def test_empty
    assert_equal 0, total([])
  end

  def test_sums
    assert_equal 3, total([1, 2])
  end

  def test_later
    skip
  end
end`,
};

test.each([
  ['2.7', {}],
  ['4.0', { Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }" }],
])('minitest on Ruby %s', async (version, more) => {
  const checked = await check({ ...MINITEST, ...more, '.ruby-version': version });
  expect(statuses(checked.run), checked.run.output).toEqual({
    'CartTest#test_empty': 'passed',
    'CartTest#test_sums': 'failed',
    'CartTest#test_later': 'skipped',
  });
  expect((await expectToRunAlone(checked, 'CartTest#test_sums')).output).toContain('1 runs');
});

test('a failure is reproduced with its test and the suspect line', async () => {
  const { reproduction } = await reproduce({
    environment: await environmentOf(MINITEST),
    task: {},
    timeoutMs,
    evidence: true,
  });
  expect(reproduction.outcome).toBe('reproduced');
  expect(reproduction.evidence).toMatch(/assert_equal 3.*1\.00 lib\/cart\.rb:3/s);
});

test('RSpec', async () => {
  const files = {
    ...CART,
    'spec/cart_spec.rb': `require 'cart'
RSpec.describe 'total' do
  it('is 0 for nothing') { expect(total([])).to eq(0) }
  it('sums') { expect(total([1, 2])).to eq(3) }
  it 'rounds'
end`,
    'broken/a_spec.rb': "require 'missing'",
  };
  const install = ['sudo apt-get update -qq && sudo apt-get install -y --no-install-recommends ruby-rspec'];
  const environment = await environmentOf(files, {
    config: { ...DEFAULT_CONFIG, setup: { ...DEFAULT_CONFIG.setup, install } },
  });
  const checked = await checkIn(environment, '/usr/bin/ruby /usr/bin/rspec --format documentation');
  expect(statuses(checked.run), checked.run.output).toEqual({
    'total is 0 for nothing': 'passed',
    'total sums': 'failed',
    'total rounds': 'skipped',
  });
  expect((await expectToRunAlone(checked, 'total sums')).output).toContain('1 example');
  expect(statuses((await checkIn(environment, '/usr/bin/ruby /usr/bin/rspec broken')).run)).toEqual({
    'broken/a_spec.rb': 'unloadable',
  });
});
