import { z } from 'zod';
import { grants } from '../auth.ts';
import { NO_COMMIT, type TreeChange } from '../bare-repository.ts';
import { gitHubIdentity, identityOf, moveRef, requiresSignatures } from '../branches.ts';
import type { Json } from '../json/accounts.ts';
import { gitCommitJson } from '../json/commits.ts';
import { created, found, NO_CONTENT, ok, parseRequest, Refusal, type Reply } from '../reply.ts';
import { type RepositoryCall, type Route, repositoryRoute } from '../router.ts';

const shaSchema = z.string().regex(/^[0-9a-f]{40}$/);
const identitySchema = z.object({ name: z.string(), email: z.string(), date: z.string().optional() }).optional();
const blobSchema = z.object({ content: z.string(), encoding: z.enum(['utf-8', 'base64']).default('utf-8') });
const treeEntrySchema = z.object({
  path: z.string(),
  mode: z.enum(['100644', '100755', '040000', '160000', '120000']),
  sha: shaSchema.nullish(),
  content: z.string().optional(),
});
const treeSchema = z.object({ base_tree: shaSchema.optional(), tree: z.array(treeEntrySchema).min(1) });
const commitSchema = z.object({
  message: z.string(),
  tree: shaSchema,
  parents: z.array(shaSchema).default([]),
  author: identitySchema,
  committer: identitySchema,
  signature: z.string().optional(),
});

function treeChange(call: RepositoryCall, base: string | null, entry: z.infer<typeof treeEntrySchema>): TreeChange {
  const { git } = call.repository;
  const { path, mode, sha, content } = entry;
  if (path.startsWith('.github/workflows/') && !grants(call.token.permissions, 'workflows=write')) {
    throw new Refusal(404, 'Not Found');
  }
  if (path.split('/').some((part) => ['', '.', '..', '.git'].includes(part))) {
    throw new Refusal(422, 'tree.path contains a malformed path component');
  }
  if ((content === undefined) === (sha === undefined)) {
    throw new Refusal(
      422,
      'Must supply either tree.sha or tree.content. Request will be rejected if both are present.',
    );
  }
  if (content !== undefined) return { path, mode, sha: git.writeBlob(content) };
  if (!sha && !(base && git.entry(base, path))) throw new Refusal(422, 'GitRPC::BadObjectState');
  const type = mode === '040000' ? 'tree' : 'blob';
  if (sha && mode !== '160000' && !git.resolve(sha, type))
    throw new Refusal(422, `tree.sha ${sha} is not a valid ${type}`);
  return { path, mode, sha: sha ?? null };
}

function createTree(call: RepositoryCall): Reply {
  const { git } = call.repository;
  const request = parseRequest(treeSchema, call.body);
  const base = request.base_tree ? git.resolve(request.base_tree, 'tree') : null;
  if (request.base_tree && !base) throw new Refusal(422, 'base_tree is not a valid tree oid');
  const sha = git.writeTree(
    base,
    request.tree.map((entry) => treeChange(call, base, entry)),
  );
  return created({ sha, tree: git.listTree(sha), truncated: false });
}

/** GitHub signs an App's commit only when the request names no author, committer or signature. */
function createCommit({ world, repository, user, body }: RepositoryCall): Reply {
  const { git } = repository;
  const { author, committer = author, signature, ...request } = parseRequest(commitSchema, body);
  if (!git.resolve(request.tree, 'tree')) throw new Refusal(422, 'Tree SHA does not exist');
  if (!request.parents.every((parent) => git.resolve(parent))) {
    throw new Refusal(422, 'Parent SHA does not exist or is not a commit object');
  }
  const sha = git.writeCommit({
    ...request,
    author: { ...identityOf(world, user), ...author },
    committer: { ...gitHubIdentity(world), ...committer },
  });
  if (!committer && !signature) repository.signedCommits.add(sha);
  return created(gitCommitJson(world, repository, git.commit(sha)));
}

function refJson({ href: url }: URL, ref: string, sha: string): Json {
  return { ref, url, node_id: `REF_${ref}`, object: { type: 'commit', sha, url } };
}

function pointRef(call: RepositoryCall, ref: string, sha: string): Json {
  const { repository } = call;
  if (!repository.git.resolve(sha)) throw new Refusal(422, 'Object does not exist');
  const added = requiresSignatures(repository) ? repository.git.log(sha, '--not', '--all') : [];
  if (added.some((commit) => !repository.signedCommits.has(commit.sha))) {
    throw new Refusal(422, 'Repository rule violations found\n\nCommits must have verified signatures.\n\n');
  }
  moveRef(call, ref, sha);
  return refJson(call.url, ref, sha);
}

function createRef(call: RepositoryCall): Reply {
  const { git } = call.repository;
  const { ref, sha } = parseRequest(z.object({ ref: z.string(), sha: shaSchema }), call.body);
  const existing = [...git.refs().keys()];
  if (existing.length === 0) throw new Refusal(409, 'Git Repository is empty.');
  if (!/^refs\/.+\/./.test(ref) || git.attempt(['check-ref-format', ref]) === null) {
    throw new Refusal(422, `${ref} is not a valid ref name.`);
  }
  if (existing.includes(ref)) throw new Refusal(422, 'Reference already exists');
  if (existing.some((other) => ref.startsWith(`${other}/`) || other.startsWith(`${ref}/`))) {
    throw new Refusal(422, 'Reference update failed');
  }
  return created(pointRef(call, ref, sha));
}

function existingRef({ repository, param }: RepositoryCall): { ref: string; tip: string } {
  const ref = `refs/${param('ref')}`;
  const tip = repository.git.refs().get(ref);
  if (!tip) throw new Refusal(422, 'Reference does not exist');
  return { ref, tip };
}

function updateRef(call: RepositoryCall): Reply {
  const { sha, force } = parseRequest(z.object({ sha: shaSchema, force: z.boolean().optional() }), call.body);
  const { ref, tip } = existingRef(call);
  if (!force && !call.repository.git.isAncestor(tip, sha)) throw new Refusal(422, 'Update is not a fast forward');
  return ok(pointRef(call, ref, sha));
}

export function gitDataRoutes(): Route[] {
  return [
    repositoryRoute('POST /git/blobs', 'contents=write', ({ repository, url, body }) => {
      const { content, encoding } = parseRequest(blobSchema, body);
      return created({ url: url.href, sha: repository.git.writeBlob(Buffer.from(content, encoding)) });
    }),
    repositoryRoute('GET /git/blobs/{sha}', 'contents=read', ({ repository: { git }, url, param }) => {
      const sha = found(git.resolve(param('sha'), 'blob'));
      const bytes = git.bytes(['cat-file', 'blob', sha]);
      return ok({
        sha,
        url: url.href,
        node_id: `B_${sha}`,
        size: bytes.length,
        encoding: 'base64',
        content: bytes.toString('base64'),
      });
    }),
    repositoryRoute('POST /git/trees', 'contents=write', createTree),
    repositoryRoute('GET /git/trees/{+sha}', 'contents=read', ({ repository: { git }, url, param }) => {
      const sha = found(git.resolve(param('sha'), 'tree'));
      return ok({
        sha,
        tree: git.listTree(sha, ...(url.searchParams.has('recursive') ? ['-r', '-t'] : [])),
        truncated: false,
      });
    }),
    repositoryRoute('POST /git/commits', 'contents=write', createCommit),
    repositoryRoute('GET /git/commits/{sha}', 'contents=read', ({ world, repository, param }) =>
      ok(gitCommitJson(world, repository, repository.git.commit(found(repository.git.resolve(param('sha')))))),
    ),
    repositoryRoute('GET /git/ref/{+ref}', 'contents=read', ({ repository, url, param }) =>
      ok(refJson(url, `refs/${param('ref')}`, found(repository.git.refs().get(`refs/${param('ref')}`)))),
    ),
    repositoryRoute('GET /git/matching-refs/{+prefix}', 'contents=read', ({ repository, url, param }) => {
      const matching = [...repository.git.refs()].filter(([ref]) => ref.startsWith(`refs/${param('prefix')}`));
      return ok(matching.map(([ref, sha]) => refJson(url, ref, sha)));
    }),
    repositoryRoute('POST /git/refs', 'contents=write', createRef),
    repositoryRoute('PATCH /git/refs/{+ref}', 'contents=write', updateRef),
    repositoryRoute('DELETE /git/refs/{+ref}', 'contents=write', (call) => {
      moveRef(call, existingRef(call).ref, NO_COMMIT);
      return NO_CONTENT;
    }),
  ];
}
