version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gochecknoinits
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    forbidigo:
      forbid:
        - pattern: ^os\.(Getenv|LookupEnv|Environ|Chdir)$
          msg: only the command reads the environment, and nothing changes the working directory
    # Imports follow the data: a stage may use the stages before it, and never those after it.
    depguard:
      rules:
        go-getter:
          files: ["!**/pkg/fetch/**"]
          deny:
            - {pkg: github.com/hashicorp/go-getter, desc: only pkg/fetch downloads}
        rego:
          files: ["!**/internal/rego*/**", "!**/pkg/policy/**", "!**/pkg/builtins/**", "!**/pkg/scan/**", "!$test"]
          deny:
            - {pkg: github.com/open-policy-agent/opa, desc: Rego stays within the policy stages}
        supervisor:
          files: ["**/internal/supervise/**"]
          allow: [errors$, io$, os$, os/signal$, runtime$, slices$, strconv$, sync/atomic$, syscall$, time$, unsafe$, github.com/cfy-tfpolicy/cfy-tfpolicy/internal/supervise]
        no-terraform:
          files: ["**/internal/rego*/**", "**/pkg/policy/**"]
          deny:
            - {pkg: github.com/zclconf, desc: pkg/policy knows no Terraform}
            - {pkg: github.com/hashicorp, desc: pkg/policy knows no Terraform}
        first-stages:
          list-mode: lax
          files:
            - "**/internal/activity/**"
            - "**/internal/addr/**"
            - "**/internal/diag/**"
            - "**/internal/document/**"
            - "**/internal/hostfs/**"
            - "**/internal/memo/**"
            - "**/internal/sourcefs/**"
            - "**/internal/stack/**"
            - "**/internal/norepeat/**"
            - "**/internal/suggest/**"
            - "**/pkg/limits/**"
            - "**/internal/watch/**"
            - "**/pkg/fetch/**"
            - "!$test"
          allow:
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest
            - github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/, desc: this package uses only the foundations}
        policies:
          list-mode: lax
          files:
            - "**/internal/rego*/**"
            - "**/pkg/policy/**"
            - "!$test"
          allow:
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest
            - github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/rego
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/, desc: Rego uses only the foundations}
        terraform:
          list-mode: lax
          files:
            - "**/internal/tfconfig/**"
            - "**/internal/tfeval/**"
            - "**/internal/tfexpr/**"
            - "**/internal/tffunc/**"
            - "**/internal/tfplan/**"
            - "**/internal/tfvalue/**"
            - "**/internal/tfvars/**"
            - "**/internal/provider/**"
            - "**/internal/roots/**"
            - "!$test"
          allow:
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest
            - github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tf
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/provider
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfrun, desc: evaluation never runs Terraform}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/, desc: evaluation knows no policies and no reports}
        parsing:
          files:
            - "**/internal/tfconfig/**"
            - "!$test"
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval, desc: parsing comes before evaluation}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin, desc: parsing comes before evaluation}
        values:
          files:
            - "**/internal/tfvalue/**"
            - "!$test"
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/, desc: values know nothing of what computes them}
        results:
          list-mode: lax
          files:
            - "**/pkg/report/**"
            - "**/internal/secret/**"
            - "**/internal/waiver/**"
            - "**/internal/format/**"
            - "!**/internal/format/tests.go" # It writes the results of pkg/policy's tests.
            - "!$test"
          allow:
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/activity
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/addr
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/memo
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/norepeat
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/suggest
            - github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits
            - github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report
            - github.com/cfy-tfpolicy/cfy-tfpolicy/internal/secret
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/, desc: results know nothing of how they were found}
        pipeline:
          files:
            - "**/pkg/builtins/**"
            - "**/pkg/scan/**"
            - "!$test"
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/intrinsic, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/settings, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/blueprint, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/modulefolder, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfrun, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/gate, desc: a check knows neither Cloudify nor formats}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/format, desc: a check knows neither Cloudify nor formats}
        builtins:
          files:
            - "**/pkg/builtins/**"
            - "!$test"
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/fetch, desc: pkg/scan joins the stages}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report, desc: pkg/scan joins the stages}
        cloudify:
          files:
            - "**/internal/intrinsic/**"
            - "**/internal/settings/**"
            - "**/internal/tfplugin/**"
            - "**/pkg/blueprint/**"
            - "**/internal/gate/**"
            - "**/internal/modulefolder/**"
            - "**/internal/tfrun/**"
            - "!$test"
          deny:
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfeval, desc: what knows Cloudify checks only through pkg/scan}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/builtins, desc: what knows Cloudify checks only through pkg/scan}
            - {pkg: github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/policy, desc: what knows Cloudify checks only through pkg/scan}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: "^cmd/|^bench/|^internal/(supervise|worker|testkit)/|_test\\.go$", linters: [forbidigo]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cfy-tfpolicy/cfy-tfpolicy]
