"""The least role for each route, by its name.

Whose things a route reaches is not decided here. It gets the asker's own folder, and a view of metrics and knowledge
without the areas that are hidden from them, and has no other.
"""

from kpi.analyses import ANALYSES
from kpi.person import Role

OPEN = ("/health", "/auth/sign-in", "/auth/callback", "/auth/signed-out")

_BY_ROLE: dict[Role, str] = {
    "viewer": """
        page describe_project survey_metrics recall_metrics search_catalog describe_node search_memory
        recent_conversations start_conversation read_conversation delete_conversation send_message send_reply stop_turn
        follow_events read_evidence read_file read_diagnosis draw_evidence
        list_dimensions list_values read_period measure_metric
        who_am_i share_conversation withdraw_links share_result open_shared send_feedback
        account make_token revoke_token sign_out
    """,
    "editor": "remember retract restore accept_draft",
    "admin": "read_usage read_audit_log revoke_person",
}

RULES: dict[str, Role] = {name: role for role, names in _BY_ROLE.items() for name in names.split()}
RULES |= {f"run_{name}": "viewer" for name in ANALYSES}


def needs_no_sign_in(path: str) -> bool:
    """The way in, and the page's own code."""
    return path in OPEN or path.startswith("/static/")
