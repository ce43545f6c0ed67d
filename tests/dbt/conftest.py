import os
import sys

import pytest


@pytest.fixture
def install_dbt(tmp_path, monkeypatch):
    """Puts a stand-in for dbt first on PATH. With a version it is laid out as pip does, or else it stands alone."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "kpi" / "bin" / "python"))

    def install_dbt(version=None, script="exit 3", *, beside_kpi=False):
        home = tmp_path / ("kpi" if beside_kpi else f"dbt-{version}")
        (home / "bin").mkdir(parents=True)
        (home / "bin" / "dbt").write_text(f"#!/bin/sh\n{'# dbt.cli.main' if version else ''}\n{script}\n")
        (home / "bin" / "dbt").chmod(0o755)
        if version:
            (home / "lib" / "python3.11" / "site-packages" / f"dbt_core-{version}.dist-info").mkdir(parents=True)
        if not beside_kpi:
            monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{os.defpath}")

    return install_dbt


@pytest.fixture
def root(tmp_path, monkeypatch):
    folder = tmp_path / "repository" / "shop"
    folder.mkdir(parents=True)
    (folder / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    outputs = "dev: {type: duckdb, path: \"{{ env_var('SHOP_FILE', 'dev.duckdb') }}\"}, prod: {type: duckdb}"
    (folder / "profiles.yml").write_text(f"shop: {{target: dev, outputs: {{{outputs}}}}}")
    monkeypatch.chdir(folder)
    return folder
