"""What Python adds to a frame: a hundred small frames as arrays, against the same frames in `bench`.

python frame_rate.py [SCENE]
"""

import statistics
import sys
import time

import gleaner

FRAMES = 100
ROUNDS = 5


def main() -> None:
    scene = gleaner.open(sys.argv[1] if len(sys.argv) > 1 else "demo:city", size=(320, 180), plain=True)
    ratios = []
    for _ in range(ROUNDS):
        bench_ms = sum(sample["frame_ms"] for sample in scene.bench(path="walk", frames=FRAMES)["samples"])
        frames = scene.frames("walk", FRAMES)
        began = time.perf_counter()
        depths = [frame.depth for frame in frames]
        python_ms = (time.perf_counter() - began) * 1e3
        ratios.append(python_ms / bench_ms)
        print(f"{len(depths)} frames: {bench_ms:.0f} ms in bench, {python_ms:.0f} ms as arrays")
    print(f"On {scene.device}, the median ratio is {statistics.median(ratios):.2f}.")


if __name__ == "__main__":
    main()
