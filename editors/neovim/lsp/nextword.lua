local server = require("nextword.server")

-- The server reads the prose under the root, so only a folder that is plainly a project counts.
-- The working directory would not do: it is as often Downloads or a temporary folder.
local PROJECT_MARKERS = {
  ".git",
  ".hg",
  ".jj",
  ".obsidian",
  ".zk",
  ".marksman.toml",
  ".latexmkrc",
  "book.toml",
  "typst.toml",
}

---@type vim.lsp.Config
return {
  cmd = server.spawn,
  filetypes = {
    "asciidoc",
    "gitcommit",
    "mail",
    "markdown",
    "markdown.mdx",
    "markdown.pandoc",
    "mdx",
    "org",
    "pandoc",
    "plaintex",
    "quarto",
    "rmd",
    "rst",
    "srt",
    "tex",
    "text",
    "typst",
    "vtt",
  },
  -- Neovim starts the server when on_dir is called, which lets a first install finish beforehand.
  root_dir = function(buf, on_dir)
    local name = vim.api.nvim_buf_get_name(buf)
    if name == "" or vim.b[buf].nextword == false then
      return -- For the first, see nextword.unnamed.
    end
    local root = vim.fs.root(name, function(entry)
      return vim.list_contains(PROJECT_MARKERS, entry)
    end)
    server.when_ready(function()
      if vim.api.nvim_buf_is_loaded(buf) then
        on_dir(root)
      end
    end)
  end,
  capabilities = { experimental = { nextwordNeuralStatus = true, nextwordRefreshSuggestions = true } },
  handlers = {
    ["nextword/neuralStatus"] = require("nextword.neural").on_status,
    ["nextword/refreshSuggestions"] = function()
      require("nextword.ghost").schedule_request()
      require("nextword.strip").request_strip()
    end,
  },
  -- Sent at once, so that the server never begins to learn or load what the settings turn off.
  before_init = function(params, config)
    local settings = vim.tbl_get(config, "settings", "nextword")
    if settings and next(settings) then
      params.initializationOptions = settings
    end
  end,
}
