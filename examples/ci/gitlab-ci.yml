# Add these jobs to .gitlab-ci.yml. GitLab shows each check of the JUnit report as a test.

# Without these rules a push to a merge request starts two pipelines, and jobs that have no rules run in the other one.
# If your file has a workflow already, keep it, and see that it allows the first two cases.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CUTOVER_TO
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

.fourcell:
  image: node:22
  variables:
    GIT_DEPTH: 0
  before_script:
    - npm ci
  artifacts:
    when: always
    paths: [fourcell-reports]
    reports:
      junit: fourcell-reports/*.junit.xml

# It runs the producers and consumers before and after the change, so it needs the history that GIT_DEPTH fetches.
fourcell-check:
  extends: .fourcell
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - node_modules/.bin/fourcell check --out fourcell-reports

# The jobs below are for a migration. If you keep both kinds, give one its own matrix file with FOURCELL_CONFIG.
fourcell:
  extends: .fourcell
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      status=0
      node_modules/.bin/fourcell lock --check --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" || status=$?
      node_modules/.bin/fourcell run --out fourcell-reports || status=$?
      node_modules/.bin/fourcell fuzz || status=$?
      exit "$status"

# It runs in a pipeline that is started with the variable CUTOVER_TO, such as v2.
fourcell-gate:
  extends: .fourcell
  rules:
    - if: $CUTOVER_TO
  script:
    # Fetch your traces and access logs here, to the paths that matrix.yaml names.
    - node_modules/.bin/fourcell gate --to "$CUTOVER_TO" --out fourcell-reports
