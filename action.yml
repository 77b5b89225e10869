name: kg review
description: Check the rules of kg.toml, and comment on a pull request with its breaks, the endpoints reached and the tests to run

inputs:
  scip:
    description: SCIP indexes to import, one file or glob on each line
  min-scip-coverage:
    description: Fail unless the SCIP indexes cover this share of the calls, such as 80%
  coverage:
    description: Coverage reports to import, one file or glob on each line
  base:
    description: The branch, tag or commit to compare with. By default it is the base of the pull request
  working-directory:
    description: The folder that kg takes as its root. The paths in scip and coverage start there
    default: "."
  version:
    description: The release of kg to download, such as v0.1.0 or latest. By default it is the action's own version
  repository:
    description: The repository that has the releases, as owner/name. By default it is the action's own
  binary:
    description: The path of a kg to use instead of a release
  comment:
    description: Set this to false to write only the step summary
    default: "true"
  token:
    description: The token that posts the comment
    default: ${{ github.token }}
  author:
    description: The login of the token, if it belongs to a GitHub App
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/run"'
      env:
        INPUT_SCIP: ${{ inputs.scip }}
        INPUT_MIN_SCIP_COVERAGE: ${{ inputs.min-scip-coverage }}
        INPUT_COVERAGE: ${{ inputs.coverage }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_REPOSITORY: ${{ inputs.repository || github.action_repository }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_AUTHOR: ${{ inputs.author }}
