# frozen_string_literal: true

# Loaded into every Ruby process beneath a hooked step. It requires no gem, since Bundler may want another version.
require_relative 'report'
require_relative 'runners' if ENV['AGENT_FIX_REPORTS']
require_relative 'coverage_probe' if ENV['AGENT_FIX_PROBE_MODE'] == 'coverage'
