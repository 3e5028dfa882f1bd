-- The public entry point: see :help nextword.
local M = {}

---@class nextword.Options
---@field list? boolean|"auto" open the list while typing; "auto" leaves that to a completion plugin
---@field ghost? boolean show ghost text; by default, unless `list` or `numbered` is set
---@field numbered? boolean show a strip of words that one key each writes
---@field announce? boolean show that strip on the message line, for a screen reader
---@field space_after_accept? boolean accepting ghost text or a list row also writes a pending space
---@field keys? table<string, string|string[]|false> see DEFAULTS
---@field comments? boolean also predict in the comments and docstrings of source files
---@field filetypes? string[] replaces the list in lsp/nextword.lua
---@field cmd? string[] the server's command line
---@field settings? table<string, any> the server's settings

local DEFAULTS = {
  keys = {
    accept = "<Tab>",
    accept_word = "<C-Right>",
    correct = "<C-f>",
    dismiss = "<C-e>",
    hide_strip = "<Esc>",
    list = "<C-Space>",
    pick = { "1", "2", "3", "4", "5", "6", "7", "8", "9" },
    suggest = "<C-l>",
    take_back = "<C-z>",
  },
}
local TYPES = {
  list = { "boolean", "string" },
  ghost = "boolean",
  numbered = "boolean",
  announce = "boolean",
  space_after_accept = "boolean",
  keys = "table",
  comments = "boolean",
  filetypes = "table",
  cmd = "table",
  settings = "table",
}

---@param user_options nextword.Options
local function validate_options(user_options)
  for name, value in pairs(user_options) do
    if TYPES[name] then
      vim.validate(name, value, TYPES[name])
    else
      vim.notify(
        ("nextword: unknown option %q; see :help nextword-options"):format(name),
        vim.log.levels.WARN
      )
    end
  end
  for name, key in pairs(user_options.keys or {}) do
    vim.validate("keys." .. name, key or nil, type(DEFAULTS.keys[name] or key), true)
  end
end

--- Set up the modes and their keys. The server is left as it is.
---@param user_options nextword.Options
function M.setup_interface(user_options)
  local mode_options = require("nextword.modes").get_options(user_options)
  local options = vim.tbl_deep_extend("force", DEFAULTS, mode_options, user_options)
  local group = vim.api.nvim_create_augroup("nextword.interface", {})
  for _, name in ipairs({ "accept", "list", "ghost", "strip", "spelling" }) do
    require("nextword." .. name).setup(group, options)
  end
end

---@param user_options? nextword.Options
function M.setup(user_options)
  -- The last of the vim.lsp functions we use to have arrived in the 0.11 series.
  if not vim.lsp.is_enabled then
    vim.notify("nextword needs an up-to-date Neovim 0.11, or later", vim.log.levels.ERROR)
    return
  end
  M.user_options = user_options or {}
  validate_options(M.user_options)
  local group = vim.api.nvim_create_augroup("nextword", {})
  if not vim.filetype.match({ filename = "subtitles.vtt" }) then
    vim.filetype.add({ extension = { vtt = "vtt" } }) -- Neovim itself detects only SRT subtitles.
  end
  M.setup_interface(M.user_options)
  require("nextword.modes").setup(group, M.user_options)
  require("nextword.unnamed").setup(group)
  require("nextword.command").setup()
  require("nextword.client").setup(group, M.user_options)
end

--- Whether prediction is on, for a status line.
---@return boolean
function M.is_enabled()
  return vim.lsp.is_enabled("nextword")
end

return M
