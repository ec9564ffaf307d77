# The App's manifest. Each permission is here for the reason beside it.
name: agent-fix
description: Turns a labelled issue or a red CI run into a proven pull request.
public: false

default_permissions:
  actions: write # Read failed jobs and their logs; rerun a flaky job once.
  checks: write # Show progress, with stop and rerun buttons; hear of other CI systems' failures.
  contents: write # Fetch the code, and push branches under agent-fix/.
  issues: write # Hear of the label and of commands; keep the status comment.
  metadata: read # Tell who has write access, and read branch rules.
  pull_requests: write # Open pull requests and read their reviews.
  statuses: read # Hear of other CI systems' failed commit statuses.
  # `workflows` is left out on purpose: the App cannot change what CI runs.

default_events:
  - check_run
  - issue_comment
  - issues
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - status
  - workflow_run
