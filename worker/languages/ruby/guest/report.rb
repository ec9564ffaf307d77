# frozen_string_literal: true

module AgentFix
  # Each of our additions to a variable is one word or list entry that holds a guest path.
  ADDITION = %r{[^\s:]*#{Regexp.escape(File.expand_path('../..', __dir__))}/[^\s:]*[\s:]?}.freeze

  # @param value [Hash, Array, String, Symbol, Numeric]
  # @return [String]
  def self.json(value)
    case value
    when Hash then "{#{value.compact.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
    when Array then "[#{value.map { |item| json(item) }.join(',')}]"
    when Numeric then value.to_s
    else
      text = value.to_s.dup.force_encoding('UTF-8').scrub
      "\"#{text.gsub(/["\\\x00-\x1f]/) { |letter| format('\\u%04x', letter.ord) }}\""
    end
  end

  # Writes the report that parts/report.ts reads. Each line is written at once, so a crash loses nothing.
  class Report
    # Starts a report and stops observing, so that runners which the tests start are left alone.
    # @param runner [String]
    # @param program [Array<String>]
    # @param args [Array<String>]
    # @return [Report, nil]
    def self.claim(runner, program, args)
      folder = ENV.fetch('AGENT_FIX_REPORTS', nil) or return
      ENV.to_h.each do |name, value|
        own = value.scrub.gsub(ADDITION, '')
        next if own == value.scrub && !name.start_with?('AGENT_FIX_')

        ENV[name] = own.empty? || name.start_with?('AGENT_FIX_') ? nil : own
      end
      time = Process.clock_gettime(Process::CLOCK_REALTIME, :millisecond)
      new("#{folder}/#{time}-#{Process.pid}.jsonl").tap do |report|
        report.write(type: 'start', runner: runner, program: program, args: args, cwd: Dir.pwd, env: ENV.to_h, time: time)
      end
    end

    # @param path [String]
    def initialize(path)
      @file = File.open(path, 'a')
    end

    # @param line [Hash]
    # @return [void]
    def write(line)
      @file.syswrite("#{AgentFix.json(line)}\n")
    end
  end
end
