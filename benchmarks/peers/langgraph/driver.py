"""A LangGraph agent with a SQLite checkpointer, a mem0 search before the model and a mem0 add after it."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks.peers.mem0.driver import Mem0
from benchmarks.peers.serving import serve

USER = "reader"


class Agent:
    def __init__(self, folder: str, model_url: str, **embedder: Any) -> None:
        self.memory = Mem0(folder, **embedder).memory
        self.model = ChatOpenAI(base_url=model_url, api_key="unused", model="scripted", streaming=True)
        graph = StateGraph(MessagesState)
        graph.add_node("answer", self._answer)
        graph.add_edge(START, "answer")
        self.folder = Path(folder)
        self.database = sqlite3.connect(self.folder / "checkpoints.db", check_same_thread=False)
        self.graph = graph.compile(checkpointer=SqliteSaver(self.database))

    def say(self, text: str) -> float:
        """Returns when it began, on the clock that every process shares."""
        began = time.monotonic()
        self.graph.invoke({"messages": [HumanMessage(text)]}, {"configurable": {"thread_id": USER}})
        return began

    def stored_bytes(self) -> int:
        self.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return sum(file.stat().st_size for file in self.folder.rglob("*") if file.is_file())

    def _answer(self, state: MessagesState) -> dict[str, Any]:
        text = state["messages"][-1].content
        found = self.memory.search(text, filters={"user_id": USER}, top_k=10)["results"]
        system = SystemMessage(
            "\n".join(["You are a companion. You remember:", *(hit["memory"] for hit in found)])
        )
        reply = self.model.invoke([system, *state["messages"]])
        self.memory.add(text, user_id=USER, infer=False)
        return {"messages": [reply]}


if __name__ == "__main__":
    serve(Agent)
