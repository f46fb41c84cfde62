"""The memory of `starmesh label` over an hour of video. It needs Linux."""

import re
import subprocess
from pathlib import Path

from .runner import Runner

SECONDS, FPS = 3600, 0.25


def memory(runner: Runner) -> None:
    video, marks = runner.work / "hour.mp4", runner.work / "hour.csv"
    if not video.exists():
        pattern = ["-f", "lavfi", "-i", f"testsrc2=size=320x240:rate=5:duration={SECONDS}"]
        subprocess.run(["ffmpeg", "-v", "error", *pattern, "-c:v", "mpeg4", video], check=True)
    marks.write_text("start_time,end_time,label\n0,20,a\n30,50,b\n")
    command = [runner.binary, "label", video, "--embed", "resnet18", "--fps", str(FPS), "--labels", marks, "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for row, _ in enumerate(process.stdout or []):
            if (second := round(row / FPS)) % 600 == 300:
                resident = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                print(f"minute {second // 60}: {int(resident[0]) / 1024:.0f} MiB", flush=True)
