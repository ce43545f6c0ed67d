from tests.claude_server import claude  # noqa: F401
from tests.conversing import root, talk, use  # noqa: F401
