const PASSED = /^(PATH|GIT_EXEC_PATH|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR)|(https?|all|no)_proxy)$/i;

/** What the host's git needs of the operator's environment: where it is installed, the proxy and the certificates. */
export function readGitEnv(env: NodeJS.ProcessEnv = process.env): Record<string, string> {
  const passed = Object.entries(env).flatMap(([name, value]) => (value && PASSED.test(name) ? [[name, value]] : []));
  return Object.fromEntries(passed);
}
