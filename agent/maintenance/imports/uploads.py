"""Spools an uploaded export to a private folder under KAIRO_HOME."""

from collections.abc import Mapping
from tempfile import NamedTemporaryFile
from typing import IO, Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, TemporaryFileUploadHandler
from rest_framework.parsers import MultiPartParser

from agent.models.imports import upload_folder
from kairo_core import limits
from kairo_core.errors import OverLimit


class SpooledUpload(TemporaryUploadedFile):
    """Goes when it is closed, unless an import has taken it."""

    def __init__(self, name: str) -> None:
        upload_folder().mkdir(mode=0o700, exist_ok=True)
        UploadedFile.__init__(self, NamedTemporaryFile(dir=upload_folder()), name, size=0)  # noqa: SIM115


class Spooler(TemporaryFileUploadHandler):
    def new_file(self, field_name: str, file_name: str, *args: Any, **kwargs: Any) -> None:
        FileUploadHandler.new_file(self, field_name, file_name, *args, **kwargs)
        self.file = SpooledUpload(file_name)


class UploadParser(MultiPartParser):
    """The parser sets the handler, since the CSRF check may read the body before the view is reached."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        request = (parser_context or {})["request"]
        if int(request.META["CONTENT_LENGTH"]) > limits.IMPORT_BYTES:
            raise OverLimit(
                f"An upload may have at most {limits.IMPORT_BYTES / 1024**3:g} GiB. "
                "`kairo import_chats` reads a larger zip in place."
            )
        request.upload_handlers = [Spooler(request)]
        return super().parse(stream, media_type, parser_context)
