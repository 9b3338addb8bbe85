#!/usr/bin/env node
// kubectl runs this for `kubectl kaplore`. kaplore knows by the file's name.
import "./kaplore.js";
