"""autogluon_serve.py TRAIN TARGET FOLDER: AutoGluon's default, held in memory behind FastAPI on uvicorn."""

import socket
import sys
from pathlib import Path

import pandas as pd
import uvicorn
from autogluon.tabular import TabularPredictor
from fastapi import FastAPI

train, target, folder = sys.argv[1:]
if not Path(folder, "predictor.pkl").exists():
    TabularPredictor(target, eval_metric="log_loss", path=folder, verbosity=0).fit(pd.read_csv(train))
predictor = TabularPredictor.load(folder, verbosity=0)
predictor.persist()
app = FastAPI()


@app.post("/score")
def score(rows: list[dict]) -> list[dict]:
    chances = predictor.predict_proba(pd.DataFrame(rows), as_multiclass=False)
    return [{"probability": chance} for chance in chances.tolist()]


listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"Serving at http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning")).run([listener])
