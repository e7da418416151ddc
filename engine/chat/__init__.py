"""Chats: what a model gets for a conversation, and where each token of that came from.

encoding = Chat(parse_record(messages), generation_prompt=True).encode(tokenizer)
"""

from engine.chat.conversation import SAMPLE, Conversation
from engine.chat.formats import has_chat_format
from engine.chat.hosts import close_hosts
from engine.chat.input import Chat, encode_many, render
from engine.chat.parsing import is_record, parse_record
from engine.chat.records import Records, open_records
from engine.chat.rendering import NoTemplate, TemplateError
from engine.chat.result import ChatEncoding, Concern, Finding
from engine.chat.vision import PixelLimits

__all__ = [
    "SAMPLE",
    "Chat",
    "ChatEncoding",
    "Concern",
    "Conversation",
    "Finding",
    "NoTemplate",
    "PixelLimits",
    "Records",
    "TemplateError",
    "close_hosts",
    "encode_many",
    "has_chat_format",
    "is_record",
    "open_records",
    "parse_record",
    "render",
]
