import { type Ecosystem, programPattern, type Recipe } from '../parts/ecosystem.ts';
import type { Project } from '../parts/project.ts';

const MINITEST = `ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].each { |file| require file }'`;

async function testCommand(project: Project): Promise<string | null> {
  if (project.files.some((file) => /^spec\/.*_spec\.rb$/.test(file))) return 'rspec';
  if (!project.files.some((file) => /^test\/(.*\/)?(test_[^/]*|[^/]*_test)\.rb$/.test(file))) return null;
  return (await project.read('Rakefile')).includes('TestTask') ? 'rake test' : MINITEST;
}

async function detect(project: Project): Promise<Recipe | null> {
  const isBundled = project.has('Gemfile');
  const test = await testCommand(project);
  // A Gemfile alone is often only for a project's documentation.
  if (!test && !project.files.some((file) => /^[^/]+\.gemspec$/.test(file))) return null;
  const version = await project.pinnedVersion(['.ruby-version'], 'ruby');
  return {
    toolchains: version ? { ruby: version } : {},
    install: isBundled ? ['bundle install'] : [],
    build: [],
    test: test && isBundled ? `bundle exec ${test}` : test,
  };
}

export const ecosystem: Ecosystem = {
  name: 'ruby',
  manifests: /(^|\/)(Gemfile(\.lock)?|[^/]+\.(gemspec|gemfile))$/,
  markers: /(^|\/)(Gemfile|[^/]+\.gemspec)$/,
  programs: programPattern('ruby', 'bundle', 'rake', 'rspec', 'rubocop'),
  provided: programPattern('bundle'),
  detect,
};
