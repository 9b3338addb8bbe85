require("./load.js").load("./worker.cjs");
