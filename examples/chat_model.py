"""An agent that asks a chat model at an OpenAI-compatible address. See docs/language-models.md.

pip install '.[chat]'
export DDZ_CHAT_URL=...  DDZ_CHAT_MODEL=...  DDZ_CHAT_KEY=...
ddz evaluate examples/chat_model.py:ChatModel --no-bidding --deals 20 --on-failure heuristic --out chat
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import openai

import ddz_agents
import ddz_env

INSTRUCTIONS = {
    "en": "Choose one of your legal moves. End with a line of the form `MOVE: your move`, written as listed.",
    "zh": "请从可选项中选一个。最后单独写一行 `MOVE: 你的选择`，写法与上面列出的一致。",
}


class ChatModel:
    batch_size = 8  # requests at once

    def __init__(self) -> None:
        url, self.model, key = (
            os.environ.get(f"DDZ_CHAT_{name}", "").strip() for name in ("URL", "MODEL", "KEY")
        )
        self.language = os.environ.get("DDZ_CHAT_LANGUAGE", "en").strip().lower()
        if not url.startswith(("http://", "https://")) or not self.model:
            raise ddz_env.InputError(
                "set DDZ_CHAT_URL to your server's http:// or https:// address, up to /chat/completions, "
                "and DDZ_CHAT_MODEL to the model's name"
            )
        if self.language not in INSTRUCTIONS:
            raise ddz_env.InputError(f"DDZ_CHAT_LANGUAGE is en or zh, not {self.language!r}")
        self.identity = f"{self.model}, asked in {self.language}"
        self.client = openai.OpenAI(
            base_url=url.rstrip("/").removesuffix("/chat/completions"),
            api_key=key or "none",  # the client would otherwise send OPENAI_API_KEY to this server
            timeout=float(os.environ.get("DDZ_CHAT_SECONDS", 25)),
            max_retries=1,
        )

    def act(self, view: ddz_env.View) -> ddz_env.Move:
        """If the answer has no legal move, ask once more. Then raise an error, which counts as a failure."""
        instruction = INSTRUCTIONS[self.language]
        messages = [{"role": "user", "content": f"{view.describe(self.language)}\n\n{instruction}"}]
        for _ in range(2):
            answer = self.ask(messages)
            if move := chosen_move(view, answer):
                return move
            messages += [{"role": "assistant", "content": answer}, {"role": "user", "content": instruction}]
        raise ValueError(f"no legal move in the answer {answer[-200:]!r}")

    def act_batch(self, views: list[ddz_env.View]) -> list[ddz_env.Move | BaseException]:
        """Return an error in place of a failed move, so that the other requests need not be repeated."""
        with ThreadPoolExecutor(self.batch_size) as pool:
            replies = [pool.submit(self.act, view) for view in views]
        return [reply.exception() or reply.result() for reply in replies]

    def ask(self, messages: list[dict[str, str]]) -> str:
        try:
            completion = self.client.chat.completions.create(model=self.model, messages=messages)
        except openai.APIError as error:  # the model has not answered, so nothing may be scored
            raise ddz_agents.AgentUnavailableError(error) from error
        if not getattr(completion, "choices", None):  # some gateways report an error with status 200
            raise ddz_agents.AgentUnavailableError(f"the server sent no answer: {completion!r:.300}")
        message = completion.choices[0].message
        if isinstance(message.content, list):  # some servers send the text in parts
            return "".join(part.get("text") or part.get("refusal") or "" for part in message.content)
        return message.content or message.refusal or ""


def chosen_move(view: ddz_env.View, answer: str) -> ddz_env.Move | None:
    """Read the move after the last `MOVE:`, since earlier text may name moves that the model rejected."""
    marked = re.findall(r"MOVE\s*[:：]\s*(.*)", re.sub(r"[*`'\"]", "", answer), re.IGNORECASE)
    # Drop any label or remark, so that "MOVE: pair: 33 (to keep the bomb)." gives "33".
    text = re.split(r"[(（.。]", re.split("[:：]", marked[-1])[-1])[0].strip() if marked else ""
    if not text:  # empty text would be read as a pass
        return None
    # Stripping Markdown also removed the stars that mark wilds. The legal moves are distinct without them.
    legal = {str(move).replace("*", ""): move for move in view.legal_moves()}
    table = ddz_env.move_table(view.rules)
    try:
        return legal.get(text) or legal.get(str(table[table.id(text)]))
    except ddz_env.InputError:
        return None
