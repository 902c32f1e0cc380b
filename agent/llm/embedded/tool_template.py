"""A chat template that shows SmolLM2 its tools. The model's own drops them without a word.

The tags and the list of calls are the format of the model card. llama.cpp works out how to parse
the model's calls from the way that this template renders those in the history.
"""

SMOLLM2_WITH_TOOLS = r"""
{%- set has_system = messages and messages[0].role == 'system' -%}
{%- if has_system or tools -%}
  {{- '<|im_start|>system\n' -}}
  {%- if has_system -%}{{- messages[0].content -}}{%- endif -%}
  {%- if has_system and tools -%}{{- '\n\n' -}}{%- endif -%}
  {%- if tools -%}
    {{- 'You are an expert in composing functions. Call one or more of them to do what the user asks.\n\n' -}}
    {{- 'You have access to the following tools:\n<tools>' + (tools | tojson) + '</tools>\n\n' -}}
    {{- 'A call MUST strictly follow this format, with NO other text:\n<tool_call>[\n' -}}
    {{- '{"name": "func_name1", "arguments": {"argument1": "value1", "argument2": "value2"}}\n' -}}
    {{- ']</tool_call>' -}}
  {%- endif -%}
  {{- '<|im_end|>\n' -}}
{%- endif -%}
{%- for message in (messages[1:] if has_system else messages) -%}
  {%- if message.role == 'tool' -%}
    {{- '<|im_start|>user\nThe function returned: ' + message.content -}}
    {{- '\nNow answer me in a plain sentence, without a function call.' -}}
  {%- else -%}
    {{- '<|im_start|>' + message.role + '\n' + (message.content or '') -}}
  {%- endif -%}
  {%- if message.tool_calls -%}
    {{- '<tool_call>[' -}}
    {%- for call in message.tool_calls -%}
      {{- '{"name": "' + call.function.name + '", ' -}}
      {{- '"arguments": ' + (call.function.arguments | tojson) + '}' -}}
      {%- if not loop.last -%}{{- ', ' -}}{%- endif -%}
    {%- endfor -%}
    {{- ']</tool_call>' -}}
  {%- endif -%}
  {{- '<|im_end|>\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\n' -}}{%- endif -%}
"""
