import pytest

from plugins.plugin_utils.known_variables import OWN, forbids_writing, misspellings, unknown
from plugins.plugin_utils.report.sentences import render


def forbids(setting):
    name, _, value = setting.partition("=")
    return forbids_writing(name, {name: value}.get)


@pytest.mark.parametrize(
    "setting",
    [
        *(f"noloop_{name}=true" for name in ("dry_run", "dryrun", "dry-run", "dry", "dyr_run", "check", "check_mode")),
        *(f"noloop_{name}=yes" for name in ("noop", "no_op", "simulate", "plan_only", "read_only", "no_apply")),
        *(f"noloop_{name}=1" for name in ("preview", "what_if", "audit_only", "only_plan", "skip_changes")),
        *("NOLOOP_DRY_RUN=true", "noloopDryRun=True", "noloop_dry_run=client", "noloop_dry_run="),
        *("noloop_apply=false", "noloop_write=no", "noloop_apply_changes=0", "noloop_mode=check"),
        *("noloop_dns_check=true", "noloop_dns_audit_only=true", "noloop_dns_apply=false", "noloop_make_changes=false"),
        *("noloop_global_dry_run=true", "noloop_preview_changes=yes", "noloop_dns_dry_run=server"),
    ],
)
def test_a_wish_not_to_write_is_recognised(setting):
    assert forbids(setting)


@pytest.mark.parametrize(
    "setting",
    [
        *("noloop_dry_run=false", "noloop_apply=true", "noloop_plan=/tmp/plan", "noloop_checksum=true"),
        *("noloop_mode=fast", "noloop_preview_dir=/tmp/x", "noloop_readonly_user=bob", "noloop_dry_run_dir=/tmp/x"),
    ],
)
def test_other_settings_forbid_nothing(setting):
    assert not forbids(setting)


def test_neither_our_own_variables_nor_a_registered_result_forbid_writing():
    assert not any(forbids_writing(name, lambda _, value=value: value) for name in OWN for value in (True, False))
    assert not forbids_writing("noloop_preview", lambda _: {"changed": False})


def test_a_foreign_name_is_an_error_or_a_warning_and_ours_are_neither():
    names = ["noloop_colour", "noloop_manifest", "noloop_resolver", "noloop", "noloop_exported_dns_domain", *OWN]
    (warning,), (error,) = unknown(names), misspellings(names)
    assert (warning.code, warning.severity) == ("setting-ignored", "warning") and "noloop_colour" in render(
        warning.summary
    )
    assert "noloop_manifest " in render(error.summary)


def test_a_name_about_not_writing_is_no_misspelling():
    assert misspellings(["noloop_verify_only", "noloop_preview_dir", "noloop_readonly_user"]) == []
