import threading

import openai


def ready(model, warm=None):
    model.start(warm)
    gave_up = threading.Event()
    timer = threading.Timer(120, gave_up.set)
    timer.start()
    try:
        served = model.wait(gave_up)
    finally:
        timer.cancel()
    assert served, model.status()
    return served


def client(served):
    return openai.OpenAI(base_url=served.url, api_key=served.key, max_retries=0)


def ask(served, text, system="You are a helpful assistant.", max_tokens=16, **options):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
    return client(served).chat.completions.create(
        model=served.name, messages=messages, temperature=0, max_tokens=max_tokens, **options
    )
