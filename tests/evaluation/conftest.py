from tests.claude_server import claude  # noqa: F401
from tests.conversing import root  # noqa: F401
