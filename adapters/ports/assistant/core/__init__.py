"""The live `assistant` port: how sessions of any kind are launched, reached and heard."""
