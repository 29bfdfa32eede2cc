# Copy to .gitlab-ci.yml, in a repository with a forge.yaml at its top and forge as a submodule at
# third_party/forge. docs/guides/ci.md explains it.
libraries:
  image: debian:12
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    # GitLab keeps only what is inside the checkout.
    FORGE_HOME: $CI_PROJECT_DIR/.forge/home
    FORGE_CACHE: $CI_PROJECT_DIR/.forge/cache
    CCACHE_DIR: $CI_PROJECT_DIR/.forge/ccache
    CMAKE_CXX_COMPILER_LAUNCHER: ccache # for forge itself
  cache:
    key:
      files: [forge.lock]
    paths: [.forge]
    when: always
  before_script:
    - apt-get update
    - apt-get install --yes --no-install-recommends ca-certificates ccache
  script:
    - third_party/forge/scripts/forge build --locked --verify --junit report.xml
    - third_party/forge/scripts/forge cache trim --max-size 1GB
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: report.xml
