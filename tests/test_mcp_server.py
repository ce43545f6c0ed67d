"""`kpi mcp`, through a real client."""

import sys

import anyio
from mcp import Client, StdioServerParameters

from kpi.analyses import ANALYSES
from kpi.mcp_server import build_server
from kpi.project import Project
from kpi.tools import TOOLS
from kpi.tools.skills import instructions
from tests.conversing import WEEK, root  # noqa: F401


def test_a_client_lists_the_tools_and_gets_a_diagnosis(root):  # noqa: F811
    async def check(client, answer):
        result = await client.call_tool("check_answer", {"question": "Why is CVR down?", "answer": answer})
        return result.content[0].text

    async def session():
        server = StdioServerParameters(command=sys.executable, args=["-m", "kpi", "mcp"], cwd=root)
        async with Client(server) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == {*TOOLS, "check_answer"}
            assert [tools[name].annotations.read_only_hint for name in ("diagnose", "remember")] == [True, False]

            result = await client.call_tool("diagnose", {"metric": "cvr", "period": WEEK, "area": "project_a"})
            assert result.structured_content["verdict"] == "localized"
            assert "skin_care" in result.structured_content["drivers"][0]["segment"].values()
            assert result.content[0].text.startswith("[e1] cvr")

            refused = await client.call_tool("metric_sql", {"sql": "select * from fct_visits"})
            assert (refused.is_error, "the only table is" in refused.content[0].text) == (True, True)
            actual = f"{result.structured_content['actual']:.1%}"
            assert "passes" in await check(client, f"It fell to {actual} because of skin care [e1].")
            assert "98,765 [unverified]" in await check(client, "We lost 98,765 sales [e1].")
            assert "only 0 of the 3" in await check(client, "It fell because of the weather.")
            assert "each stage" in (await client.get_prompt("acquisition-funnel")).messages[0].content.text

    anyio.run(session)


def test_outside_a_project_it_starts_and_says_what_is_missing(tmp_path):
    async def session():
        async with Client(build_server(lambda: Project.find(tmp_path, None, None))) as client:
            return await client.call_tool("describe", {"name": "cvr"})

    result = anyio.run(session)
    assert result.is_error
    assert "dbt_project.yml" in result.content[0].text


def test_the_instructions_fit_what_clients_keep_and_name_every_analysis():
    assert len(instructions()) <= 2_048
    assert all(f"`{each.tool}`" in instructions() for each in ANALYSES.values())
