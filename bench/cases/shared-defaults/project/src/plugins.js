export function bearer(token) {
  return (request) => {
    request.headers.authorization = `Bearer ${token}`;
  };
}

export function patient() {
  return (request) => {
    request.timeoutMs *= 2;
    request.retry.statuses.push(429);
  };
}
