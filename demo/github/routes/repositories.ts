import { z } from 'zod';
import type { TreeEntry } from '../bare-repository.ts';
import { checkCommentBody } from '../issues.ts';
import { each, type Json, links, repositoryJson, userJson } from '../json/accounts.ts';
import { commitJson, filesJson } from '../json/commits.ts';
import { commitCommentJson } from '../json/issues.ts';
import { created, found, ok, page, parseRequest, Refusal, type Reply } from '../reply.ts';
import { type RepositoryCall, type Route, repositoryRoute } from '../router.ts';
import { newComment, type Repository, type Role } from '../world.ts';

export const bodySchema = z.object({ body: z.string() });
const INLINE_LIMIT = 1024 * 1024;
const PERMISSION_OF_ROLE: Record<Role, string> = {
  admin: 'admin',
  maintain: 'write',
  write: 'write',
  triage: 'read',
  read: 'read',
};

export function commitNamed({ git }: Repository, ref: string): string {
  const sha = git.resolve(ref);
  if (!sha) throw new Refusal(422, `No commit found for SHA: ${ref}`);
  return sha;
}

function getPermission({ world, repository, param }: RepositoryCall): Reply {
  const role = repository.roles[param('login')] ?? (repository.private ? undefined : 'read');
  return ok({
    permission: role ? PERMISSION_OF_ROLE[role] : 'none',
    role_name: role ?? '',
    user: { ...userJson(world, param('login')), role_name: role ?? '' },
  });
}

function entryJson({ href }: URL, { path, type, sha }: TreeEntry): Json {
  const addresses = { ...links(href, 'git html download'), url: href, _links: each('git html self', href) };
  return { ...addresses, size: 0, type: type === 'tree' ? 'dir' : 'file', name: path.split('/').at(-1), path, sha };
}

function getContents({ repository: { git, defaultBranch }, url, headers, param }: RepositoryCall): Reply {
  const commit = found(git.resolve(url.searchParams.get('ref') ?? defaultBranch));
  const path = param('path').replace(/^\/|\/$/g, '');
  if (path === '') return ok(git.listTree(commit).map((one) => entryJson(url, one)));
  const entry = found(git.entry(commit, path));
  if (entry.type === 'tree') return ok(git.listTree(commit, '--', `${path}/`).map((one) => entryJson(url, one)));
  const bytes = git.bytes(['cat-file', 'blob', entry.sha]);
  if (headers.accept?.includes('.raw')) return { status: 200, raw: bytes };
  const inline =
    bytes.length > INLINE_LIMIT
      ? { encoding: 'none', content: '' }
      : { encoding: 'base64', content: bytes.toString('base64') };
  return ok({ ...entryJson(url, entry), size: bytes.length, ...inline });
}

function comparisonStatus(ahead: number, behind: number): string {
  if (ahead > 0) return behind > 0 ? 'diverged' : 'ahead';
  return behind > 0 ? 'behind' : 'identical';
}

function compare({ world, repository, url, headers, param }: RepositoryCall): Reply {
  const { git } = repository;
  const [base = '', head = ''] = param('range')
    .split('...')
    .map((ref) => found(git.resolve(ref)));
  if (headers.accept?.includes('.diff')) return { status: 200, raw: git.bytes(['diff', `${base}...${head}`]) };
  const commits = git.log('--reverse', `${base}..${head}`);
  const behind = git.log(`${head}..${base}`).length;
  return ok({
    ...links(url.href, 'html permalink diff patch'),
    url: url.href,
    status: comparisonStatus(commits.length, behind),
    ahead_by: commits.length,
    behind_by: behind,
    total_commits: commits.length,
    base_commit: commitJson(world, repository, git.commit(base)),
    merge_base_commit: commitJson(world, repository, git.commit(found(git.attempt(['merge-base', base, head])))),
    commits: commits.map((commit) => commitJson(world, repository, commit)),
    files: filesJson(world, repository, `${base}...${head}`),
  });
}

export function repositoryRoutes(): Route[] {
  return [
    repositoryRoute('GET /', 'metadata=read', ({ world, repository }) => ok(repositoryJson(world, repository))),
    repositoryRoute('GET /collaborators/{login}/permission', 'metadata=read', getPermission),
    repositoryRoute('GET /rules/branches/{+branch}', 'metadata=read', ({ repository, url }) =>
      page(url, repository.rules, (rule) => rule),
    ),
    repositoryRoute('GET /contents{+path}', 'contents=read', getContents),
    repositoryRoute('GET /compare/{+range}', 'contents=read', compare),
    repositoryRoute('GET /branches/{+branch}', 'contents=read', ({ world, repository, url, param }) => {
      const commit = repository.git.commit(found(repository.git.branch(param('branch'))));
      return ok({
        _links: each('html self', url.href),
        protection: {},
        protection_url: `${url.href}/protection`,
        name: param('branch'),
        commit: commitJson(world, repository, commit),
        protected: repository.rules.length > 0 || repository.protectedBranches.includes(param('branch')),
      });
    }),
    repositoryRoute('GET /commits', 'contents=read', ({ world, repository, url }) => {
      const tip = found(repository.git.resolve(url.searchParams.get('sha') ?? repository.defaultBranch));
      return page(url, repository.git.log(tip), (commit) => commitJson(world, repository, commit));
    }),
    repositoryRoute('GET /commits/{ref}', 'contents=read', ({ world, repository, param }) => {
      const commit = repository.git.commit(commitNamed(repository, param('ref')));
      const files = commit.parents[0] ? filesJson(world, repository, `${commit.parents[0]}..${commit.sha}`) : [];
      return ok({ ...commitJson(world, repository, commit), files });
    }),
    repositoryRoute('GET /commits/{ref}/branches-where-head', 'contents=read', ({ repository, url, param }) => {
      const branches = [...repository.git.refs()].filter(
        ([ref, sha]) => ref.startsWith('refs/heads/') && sha === param('ref'),
      );
      return ok(
        branches.map(([ref, sha]) => ({
          name: ref.replace('refs/heads/', ''),
          commit: { sha, url: url.href },
          protected: false,
        })),
      );
    }),
    repositoryRoute('GET /commits/{ref}/comments', 'metadata=read', ({ world, repository, url, param }) => {
      const comments = repository.commitComments.filter(({ sha }) => sha === param('ref'));
      return page(url, comments, (comment) => commitCommentJson(world, repository, comment));
    }),
    repositoryRoute('POST /commits/{ref}/comments', 'contents=read', ({ world, repository, user, body, param }) => {
      const text = parseRequest(bodySchema, body).body;
      checkCommentBody(text);
      const comment = { ...newComment(world, user, text), sha: commitNamed(repository, param('ref')) };
      repository.commitComments.push(comment);
      return created(commitCommentJson(world, repository, comment));
    }),
    repositoryRoute('PATCH /comments/{id}', 'contents=write', ({ world, repository, body, param }) => {
      const comment = found(repository.commitComments.find(({ id }) => id === Number(param('id'))));
      const text = parseRequest(bodySchema, body).body;
      checkCommentBody(text);
      comment.body = text;
      return ok(commitCommentJson(world, repository, comment));
    }),
  ];
}
