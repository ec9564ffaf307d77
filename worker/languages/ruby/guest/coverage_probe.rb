# frozen_string_literal: true

# Records the checkout's lines that ran. Handlers run in reverse, so this one comes after the test runner's.
require 'coverage'

Coverage.start
records = "#{File.dirname(ENV.fetch('AGENT_FIX_PROBE'))}/#{Process.pid}-ruby.jsonl"
at_exit do
  lines = Coverage.peek_result.map do |path, counts|
    next unless path.start_with?('/workspace/') && counts.is_a?(Array)

    ran = counts.each_index.select { |index| counts[index]&.positive? }.map(&:succ)
    "#{AgentFix.json(type: 'coverage', file: path.delete_prefix('/workspace/'), lines: ran)}\n"
  end
  File.write(records, lines.join, mode: 'a')
end
