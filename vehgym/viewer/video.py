"""An MP4 written frame by frame, through the ffmpeg that imageio-ffmpeg brings."""

import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vehgym.viewer.picture import Size

FRAME_RATE = 50  # 1/s: every second tick

# Players expect 4:2:0 with BT.709, and browsers the index at the front.
_ENCODING = (
    "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709"
    " -color_trc bt709 -c:v libx264 -preset veryfast -crf 18 -movflags +faststart -f mp4"
)


def write_mp4(path: Path, size: Size, frames: Iterable[bytes]) -> None:
    """Each frame is rows of RGB bytes. A failure of ffmpeg is an OSError."""
    from imageio_ffmpeg import get_ffmpeg_exe

    try:
        program = get_ffmpeg_exe()
    except RuntimeError as error:
        raise OSError(f"{error} A .gif needs none.") from None
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {size[0]}x{size[1]} -r {FRAME_RATE} -i -"
    command = [program, *source.split(), *_ENCODING.split(), "-y", str(path.absolute())]
    with tempfile.TemporaryFile() as log:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        assert ffmpeg.stdin is not None
        try:
            with suppress(BrokenPipeError), ffmpeg.stdin as pipe:  # its log says why it left
                pipe.writelines(frames)
        finally:
            ffmpeg.wait()
        if ffmpeg.returncode:
            log.seek(0)
            reason = " ".join(log.read(400).decode(errors="replace").split())
            raise OSError(f"ffmpeg failed with status {ffmpeg.returncode}: {reason}")
