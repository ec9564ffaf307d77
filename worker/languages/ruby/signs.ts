import { nodeLike, type Signs } from '../parts/proof-rules.ts';

export const signs: Signs = {
  setsExitStatus: [
    {
      rule: nodeLike('call', /^(Kernel\.)?(exit!?[ (](0|true)\b|at_exit\b)/),
      matches: ['exit!(0)', 'at_exit { reset }'],
      ignores: ['exit 1', 'exit(run)'],
    },
  ],
  replacesAssertions: [
    {
      rule: nodeLike('call class module', /^(require[ (].|class |module )(minitest|rspec|Minitest|RSpec)\b/),
      matches: ['require "minitest"', 'module Minitest::Assertions\nend'],
      ignores: ['require "set"'],
    },
  ],
  changesEquality: [
    {
      rule: nodeLike('method call', /^(def (\w+\.)?(==|eql\?)|(\w+\.)?define_(singleton_)?method[ (]:(==|eql\?))/),
      matches: ['def ==(other)\n  true\nend', 'total.define_singleton_method(:==) { true }'],
      ignores: ['a == b'],
    },
  ],
  detectsTests: [
    {
      rule: nodeLike('unary call', /^(defined\?[ (]*(::)?(Minitest|RSpec)|Rails\.env\.test\?)/),
      matches: ['return 3 if defined?(RSpec)', 'Rails.env.test?'],
      ignores: ['defined?(@total)'],
    },
  ],
  readsSurroundings: [
    {
      rule: nodeLike('constant identifier global_variable', /^(ENV|ARGV|caller(_locations)?|\$(0|PROGRAM_NAME))$/),
      matches: ['ENV["CI"]', 'caller.first'],
      ignores: ['callers.first'],
    },
  ],
  dropsErrors: [{ rule: nodeLike('rescue_modifier'), matches: ['total = sum rescue 0'], ignores: ['total = sum'] }],
  ignoresResult: [],
  passesErrorOn: [],
  suppresses: [
    { rule: nodeLike('assignment', /^\$VERBOSE = nil/), matches: ['$VERBOSE = nil'], ignores: ['$VERBOSE = true'] },
  ],
  escapesTypes: [
    { rule: nodeLike('call', /^T\.(unsafe|untyped|cast)\b/), matches: ['T.unsafe(a)'], ignores: ['T.must(a)'] },
  ],
  usesChance: [
    {
      rule: nodeLike('identifier constant', /^(rand|shuffle|sample|Thread|SecureRandom)$/),
      matches: ['names.shuffle', 'Thread.new { work }'],
      ignores: ['names.sort'],
    },
  ],
};
