// The style sheet of the HTML page. It is sent inside every report, so it is written without spare white space.
const COLOURS = `
:root{color-scheme:light dark;--page:#fff;--panel:#f6f7f9;--ink:#1b2230;--soft:#586274;--line:#dde1e8;--link:#1f55c4;
--good:#14703f;--good-wash:#f0f8f3;--good-line:#b9dcc6;--bad:#b42324;--bad-wash:#fdf1f0;--warn:#875400;--warn-wash:#fdf6e4;--warn-line:#e6cf94;--marked:#fbe9b7;--bar:#4a6491;--bar-warn:#b97a0c;
--mono:ui-monospace,SFMono-Regular,Menlo,Consolas,"Liberation Mono",monospace}
@media screen and (prefers-color-scheme:dark){:root{--page:#12151b;--panel:#1b2029;--ink:#e4e8ef;--soft:#9ea8b8;--line:#2f3743;--link:#8db4ff;
--good:#6fd39b;--good-wash:#14221c;--good-line:#28493a;--bad:#ff9690;--bad-wash:#2c191b;--warn:#efc067;--warn-wash:#252014;--warn-line:#574822;--marked:#433615;--bar:#8aa4d4;--bar-warn:#d9a441}}`;

/** The header, running text, the list of contents and the glossary. */
const TEXT = `
*{box-sizing:border-box}
body{margin:0 auto;padding:2.5rem 2rem 4rem;max-width:60rem;background:var(--page);color:var(--ink);
font:15px/1.55 -apple-system,BlinkMacSystemFont,"Segoe UI",Inter,Roboto,"Noto Sans",Helvetica,Arial,sans-serif;overflow-wrap:anywhere;-webkit-text-size-adjust:100%}
p,ul,dl,dd,figure,pre{margin:0}
section>p,section>ul{margin:.6rem 0;max-width:48rem}
ul{padding-left:1.15rem}li+li{margin-top:.3rem}li::marker{color:var(--soft)}
a{color:var(--link);text-underline-offset:.18em}
:focus-visible{outline:2px solid var(--link);outline-offset:2px}
h1{display:flex;align-items:center;gap:.4rem;margin:.9rem 0 .6rem;font-size:2.1rem;line-height:1.15;letter-spacing:-.02em}
h1 .sign{flex:none;display:grid;place-items:center;width:2.1rem;height:2.1rem;border:2px solid;border-radius:50%;font-size:1.15rem}
h2{margin:0 0 .4rem;font-size:1.2rem;letter-spacing:-.01em}
h3{margin:1.5rem 0 .4rem;font-size:.95rem}
h2,h3,b,strong,th{font-weight:600}
section{margin-top:2.75rem;scroll-margin-top:1rem}
header+section{margin-top:1.75rem;padding-top:1.5rem;border-top:1px solid var(--line)}
code,pre{font-family:var(--mono);font-size:.88em}
p code,li code,td code{padding:.08em .3em;border-radius:4px;background:var(--panel)}
.eyebrow,.detail,.about,.cut,.outcome,.none,dt,figcaption,thead{color:var(--soft)}
.eyebrow{display:flex;align-items:center;gap:.5rem}.eyebrow b{color:var(--ink)}
.eyebrow svg{flex:none;width:.9rem;height:.9rem;fill:var(--bar)}
header a,.date{white-space:nowrap}header .about{max-width:48rem;margin-top:.35rem}
.lead{margin-bottom:.2rem;font-size:1.1rem}
.failures{margin:.6rem 0;padding:.55rem .8rem;border:1px solid var(--bad);border-radius:8px;background:var(--bad-wash);list-style:none;line-height:1.4}
.failures li{display:flex}.failures code{padding:0;background:none}.failures a{color:var(--ink);white-space:normal}
.reservations{display:grid;grid-template-columns:repeat(auto-fit,minmax(15rem,1fr));gap:.5rem;margin:.7rem 0;font-size:.9rem;line-height:1.4}
.reservations>div{padding:.55rem .8rem;border-radius:8px;background:var(--panel)}.reservations>.some{background:var(--warn-wash)}
.nothing p{display:inline}.reservations:has(div+div) .nothing p{display:block}
.reservations a{color:inherit;white-space:normal}.reservations .fold{margin:0}
.cut{font-style:italic}main>.cut{margin-top:2rem}
.good{color:var(--good)}.bad{color:var(--bad)}.warn{color:var(--warn)}
.status{font-weight:600}.status.none{font-weight:400}.sign{margin-right:.35em}
nav{display:flex;flex-wrap:wrap;gap:.3rem 1.2rem;margin-top:2rem;padding:.7rem 0;border:solid var(--line);border-width:1px 0;font-size:.87rem}
nav a{padding:.15rem 0;color:var(--soft);text-decoration:none}nav a:hover{color:var(--link);text-decoration:underline}
.terms{display:grid;grid-template-columns:1fr 1fr;gap:0 2.5rem;font-size:.9rem}
.terms h3{margin-top:.8rem}
.terms dl{display:grid;grid-template-columns:max-content 1fr;gap:.4rem .9rem}
.terms dt{color:var(--ink);font-weight:600}.terms dd{color:var(--soft)}`;

/** Plain tables (`.rows`) and the grid of cells (`.grid`). */
const TABLES = `
th,td{text-align:left;vertical-align:top}
thead th{font-size:.82rem}
.rows{width:100%;margin:.6rem 0;border-collapse:collapse}
.rows th,.rows td{padding:.5rem 1.25rem .5rem 0;border-bottom:1px solid var(--line)}
.rows tr>:last-child{padding-right:0}
.rows thead th{overflow-wrap:normal}.fold .rows thead th,#impact thead th{overflow-wrap:anywhere}
.rows tbody th code{padding:0;background:none}
#gate tbody th{width:13rem}#gate th .detail{font-size:.85rem;font-weight:400}#plan tbody th{width:17rem}#plan td strong{white-space:nowrap}
.rows tbody th{min-width:7.5rem;font-weight:500}
.rows td{min-width:5rem}.fold .rows td{min-width:0}
.rows div>.status{white-space:nowrap}
.rows .number+:not(.number){padding-left:1.5rem}
.rows .number{text-align:right;font-variant-numeric:tabular-nums}
.rows p+p{margin-top:.15rem}
.grid{width:calc(100% + 1rem);margin:.2rem -.5rem 0;border-spacing:.5rem;table-layout:fixed}
.grid thead th{padding:0 1rem}.grid thead th:first-child{width:9.5rem;padding:0}
.grid tbody th{vertical-align:middle}
.grid small{display:block;color:var(--soft);font-size:.8rem;font-weight:400}
.grid .tile{position:relative;padding:.75rem 1rem;border:1px solid var(--good-line);border-radius:10px;background:var(--good-wash);color:var(--ink);font-size:.9rem}
.grid .tile.warn{border-color:var(--warn-line);background:var(--warn-wash)}
.tile code{padding:0;background:none}
.grid .tile.bad{border-color:var(--bad);box-shadow:inset 0 0 0 1px var(--bad);background:var(--bad-wash)}
.grid .result{margin-bottom:.3rem;font-size:1.05rem}
.tile p+p a{position:relative;}
a:has(>.status){color:var(--soft)}a:not([href]){color:inherit}
#impact td:has(.bad){background:var(--bad-wash)}#impact td:has(.good){background:var(--good-wash)}#impact td:has(.warn):not(:has(.bad)){background:var(--warn-wash)}
.result a{display:flex;justify-content:space-between;gap:.4rem;text-decoration:none}
.result a::before{content:"";position:absolute;inset:0;border-radius:10px}
.result a::after{content:"›";color:var(--soft)}
.result a:hover .status{text-decoration:underline}
.result a:focus-visible{outline:0}.result a:focus-visible::before{outline:2px solid var(--link);outline-offset:2px}
.dense .tile{padding:.6rem;font-size:.8rem}.dense .result{font-size:.92rem}.dense thead th{padding:0 .6rem}`;

/** Cards, readings, cells that open, and the chart. */
const EVIDENCE = `
.card{margin:.75rem 0;padding:.85rem 1.1rem;border:1px solid var(--line);border-radius:10px;color:var(--ink)}
.card.bad{border-color:var(--bad)}.card.warn{border-color:var(--warn-line)}
.card.bad .title .sign{color:var(--bad)}.card.warn .title .sign{color:var(--warn)}.card.good .title .sign{color:var(--good)}
.footer{display:flex;flex-wrap:wrap;gap:.2rem 1.25rem;font-size:.85rem}.card>.footer,.inside>.footer{margin-top:.7rem}
.footer code,.stub code{user-select:all}
.stub{padding:.3rem 1rem;border-top:1px solid var(--line);font-size:.88rem}
.card,.stub{scroll-margin-top:3rem}.inside{scroll-margin-top:6rem}
.card:target,.stub:target,.check:has(:target){outline:3px solid var(--link);outline-offset:-1px}
.card .title{font-weight:600}.card>p+p,.inside>*+p{margin-top:.25rem}
figure{display:flex;flex-direction:column;min-width:0;margin-top:.7rem}
figcaption{margin-bottom:.2rem;font-size:.8rem;font-weight:600}
pre,.receipts{flex:1;padding:.6rem .9rem;border-radius:8px;background:var(--panel)}
pre{font-size:.8rem;line-height:1.5;white-space:pre-wrap}
pre i{color:var(--soft)}
.receipts{list-style:none;font-size:.88rem}.receipts code{padding:0}
.pair{display:grid;grid-auto-flow:column;grid-auto-columns:minmax(0,1fr);gap:0 .75rem}
mark,ins,del{display:inline-block;width:100%;color:inherit;text-decoration:none}
mark{position:relative;background:var(--marked);font-weight:700}
mark::before{content:"≠";position:absolute;left:-.7rem;color:var(--warn)}
figcaption mark{padding:0 .3rem}figcaption mark::before{content:none}
ins{color:var(--good)}del{color:var(--bad)}
summary{display:flex;align-items:baseline;gap:.75rem;list-style:none;cursor:pointer}
summary::-webkit-details-marker{display:none}
summary::before{content:"";flex:none;width:.42rem;height:.42rem;border:solid var(--soft);border-width:0 2px 2px 0;transform:translateY(-.1rem) rotate(-45deg)}
[open]>summary::before{transform:translateY(-.2rem) rotate(45deg)}
summary:hover .name{text-decoration:underline}
summary:focus-visible{outline-offset:-2px;border-radius:9px}
.name{flex:1}.outcome{font-size:.88rem}
.cell{margin:.5rem 0;border:1px solid var(--line);border-radius:10px}
.cell>summary{padding:.65rem 1rem;border-radius:9px;background:var(--panel)}
.cell[open]>summary{border-radius:9px 9px 0 0}
.cell>summary .name{font-weight:600}
.cell>summary .status{min-width:9.5rem}
.cell:has(:target){border-color:var(--link)}
.facts,.cell>.cut{padding:.6rem 1rem .6rem 2.2rem;color:var(--soft);font-size:.9rem}
.facts{scroll-margin-top:5rem;outline:0}
.check,.cell>.cut{border-top:1px solid var(--line)}
.check>summary{padding:.42rem 1rem;font-size:.93rem}
.check>summary .status{min-width:9.5rem;font-weight:500}
.inside{padding:.1rem 1rem 1rem 2.2rem;font-size:.93rem}
.fold{margin-top:.75rem}.fold>summary{padding:.3rem .2rem;color:var(--link)}
.chart{margin-top:1.25rem}.chart.brief{max-width:26rem}
.strip{display:flex;flex-wrap:wrap;justify-content:space-between;gap:0 1rem;margin:.7rem 0 .3rem;font-size:.88rem}
.bars{overflow:visible;width:100%;height:3.5rem;border-bottom:1px solid var(--soft);fill:var(--bar)}.bars-warn{fill:var(--bar-warn)}.bars-bad{fill:var(--bad)}
.quiet{fill:var(--line);background:var(--line)}.as-of{stroke:var(--ink);stroke-width:2;vector-effect:non-scaling-stroke}
.key{display:flex;flex-wrap:wrap;gap:0 1.25rem;font-size:.85rem}
.key i{display:inline-block;width:1.2rem;height:.9rem;margin-right:.4rem;vertical-align:-.1rem}.key .as-of{width:0;border-left:2px solid}
.gap{stroke:var(--soft);stroke-width:2;stroke-dasharray:2 3;vector-effect:non-scaling-stroke}
.dates{width:100%;height:1.3rem;fill:var(--soft);font-size:.8rem}.between{text-anchor:middle}
.chart figcaption{margin-top:.4rem;font-weight:400}`;

/** Wide screens, phones, print and forced colours. */
const MEDIA = `
@media (min-width:44.01rem){.narrow-only{display:none}}
@media screen and (min-width:76rem){
body{max-width:73rem;padding-left:15rem}
nav{position:fixed;top:0;bottom:0;flex-flow:column;gap:.2rem;width:11.5rem;margin:0 0 0 -13rem;padding:2.6rem .3rem;border:0;overflow:auto}}
#impact .rows :is(td,thead th+th){padding-left:.6rem}#impact .status{white-space:normal}
@media screen and (max-width:44rem){
body{padding:1.25rem 1rem 2.5rem}h1{margin:.5rem 0 .4rem;font-size:1.5rem}.lead{font-size:1rem;line-height:1.4}
.failures{padding:.4rem .6rem;font-size:.85rem;line-height:1.3}
.reservations{gap:.35rem;font-size:.85rem;line-height:1.3}.reservations>div{padding:.4rem .6rem}
thead{position:absolute;width:1px;height:1px;overflow:hidden;clip-path:inset(50%)}
table,tbody{display:block}
td::before{content:attr(data-label);color:var(--soft);font-size:.8rem}
.grid{width:100%;margin:0}
.grid tr{display:grid;grid-template-columns:repeat(auto-fit,minmax(8.5rem,1fr));gap:.4rem .5rem;margin-top:.8rem}
.grid tbody th{grid-column:1/-1}.grid .tile{padding:.55rem .7rem;font-size:.82rem}.grid small{display:inline;margin-left:.3rem}
.grid .result{font-size:.95rem}
.tile p+p{margin-top:.25rem;line-height:1.35}.between{display:none}
.rows tbody tr{display:block;padding:.55rem 0;border-bottom:1px solid var(--line)}
#gate tbody th,#plan tbody th{width:auto}#gate td,#plan td{display:block}#gate td::before{display:none}
.rows tbody th{display:block;padding:0;border:0;font-weight:600}
.rows td{display:grid;grid-template-columns:6.2rem minmax(0,1fr);gap:.5rem;align-items:baseline;padding:.1rem 0;border:0}
.rows .number+:not(.number){padding-left:0}.rows td:empty{display:none}.rows .number{text-align:left}.rows div>.status{white-space:normal}
summary{flex-wrap:wrap;gap:0 .75rem}.name{flex-basis:calc(100% - 1.5rem)}.outcome{margin-left:1.2rem}
.check>summary .status,.cell>summary .status{min-width:0}
.inside,.facts,.cell>.cut{padding-left:1rem}
.pair,.terms{display:block}pre{padding-right:.4rem;font-size:.76rem}}
@media print{
:root{color-scheme:light}
body{max-width:none;padding:0;font-size:10pt}nav,summary::before,.result a::after{display:none}a{color:inherit;text-decoration:none}
section{margin-top:1.5rem}.grid{width:100%;margin:0}
h2,h3,summary,.about,.facts{break-after:avoid}header .about a{display:none}.cell{border-width:1px 0;border-radius:0}tr,figure,.card,.check,.terms{break-inside:avoid}
::details-content{content-visibility:visible}
.panes{display:grid;grid-template-columns:1fr 1fr;gap:.5rem}.pair{gap:.5rem}figure{margin-top:.3rem}
.panes pre,.panes .receipts{padding:.3rem .3rem .3rem .7rem;font-size:6.5pt;line-height:1.3}figcaption{font-size:7.5pt}
.inside{padding-bottom:.5rem;font-size:8.5pt}
.check>summary{padding:.3rem 1rem 0;font-size:inherit;font-weight:600}.facts,.inside{padding-left:1rem}
pre,.receipts,.reservations>div{border:1px solid var(--line)}}
@media (forced-colors:active){.chart svg,.eyebrow svg{fill:CanvasText}.gap,.as-of{stroke:CanvasText}.quiet{fill:GrayText}.grid .tile.bad{border-width:3px}}
@page{margin:16mm}
`;

export const STYLES: string = COLOURS + TEXT + TABLES + EVIDENCE + MEDIA;
