# frozen_string_literal: true

module AgentFix
  # Read now, since the runners consume their arguments and may rename the process.
  COMMAND_LINE = File.read('/proc/self/cmdline').split("\0").drop(1).freeze
  ARGUMENTS = ARGV.map(&:dup).freeze

  # Prepended to the reporter that passes minitest's events on to all others.
  module MinitestEvents
    def start
      @agent_fix = Report.claim('minitest', [RbConfig.ruby], COMMAND_LINE)
      super
    end

    def prerecord(suite, name)
      agent_fix_write(suite.name, name, suite.instance_method(name).source_location, status: 'running')
      super
    end

    def record(result)
      status = result.skipped? ? 'skipped' : (result.passed? && 'passed') || 'failed'
      message = result.to_s if status == 'failed'
      outcome = { status: status, message: message, durationMs: result.time * 1000 }
      agent_fix_write(result.klass, result.name, result.source_location, outcome)
      super
    end

    def report
      @agent_fix&.write(type: 'end')
      super
    end

    private

    def agent_fix_write(suite, name, (file, _line), outcome)
      whole = "#{suite}##{name}"
      # A spec's methods are numbered by their position, which an edit changes.
      titles = [suite.to_s, name.sub(/\Atest_\d{4}_/, '')]
      test = { titles: titles, name: whole, selector: whole, file: file && File.expand_path(file) }
      @agent_fix&.write({ type: 'test', slot: whole }.merge(test, outcome))
    end
  end

  # Prepended to RSpec's reporter.
  module RSpecEvents
    def start(*)
      agent_fix_report
      super
    end

    def example_started(example)
      agent_fix_write(example, status: 'running')
      super
    end

    def example_finished(example)
      result = example.execution_result
      status = result.status == :pending ? 'skipped' : result.status
      message = ::RSpec::Core::Notifications::ExampleNotification.for(example).fully_formatted(1) if status == :failed
      agent_fix_write(example, status: status, message: message, durationMs: result.run_time * 1000)
      super
    end

    def notify_non_example_exception(error, context)
      file = context[/while loading (.+)\.$/, 1]
      test = { titles: [], file: file && File.expand_path(file), message: "#{context}\n#{error.message}" }
      agent_fix_report&.write({ type: 'test', slot: context, status: 'unloadable' }.merge(test))
      super
    end

    def finish(*)
      agent_fix_report&.write(type: 'end')
      super
    end

    private

    def agent_fix_report
      # `bundle exec` loads the runner into its own process.
      args = ARGUMENTS.first == 'exec' ? ARGUMENTS.drop(2) : ARGUMENTS
      @agent_fix_report ||= Report.claim('rspec', [RbConfig.ruby, File.expand_path($PROGRAM_NAME)], args)
    end

    def agent_fix_write(example, outcome)
      # An example without a title gets one only by running.
      title = (@agent_fix_titles ||= {})[example.id] ||= example.full_description.strip
      test = { titles: [title], selector: title, file: File.expand_path(example.metadata[:rerun_file_path]) }
      agent_fix_report&.write({ type: 'test', slot: example.id }.merge(test, outcome))
    end
  end

  EVENTS = { 'Minitest::CompositeReporter' => MinitestEvents, 'RSpec::Core::Reporter' => RSpecEvents }.freeze
  NAME = Module.instance_method(:name)

  TracePoint.new(:end) do |event|
    events = EVENTS[NAME.bind(event.self).call]
    event.self.prepend(events) if events
  end.enable
end
